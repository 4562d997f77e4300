import type { Scope } from '../../context/host.js'
import { Execution } from '../../meter/execution.js'
import { OUTSIDE_TESTS } from '../../meter/meter.js'
import type { FixtureFunction } from '../fixture-types.js'
import { wrapSharedFixtures } from '../internals.js'
import { wrapOlderFixtures } from '../older-versions.js'
import type { Runtime } from './runtime.js'
import { isOlderVitest } from './test-runner.js'

/** Books the calls of file- and worker-scoped fixtures outside tests, each with a recording of its own. */
export function meterSharedFixtures(runtime: Runtime, test: object): void {
  const wrapAll = isOlderVitest ? wrapOlderFixtures : wrapSharedFixtures
  const found = wrapAll(test, (setUp, { name, scope }) => metered(runtime, setUp, name, scope === 'worker'))
  if (!found) runtime.sources?.lacks('Vitest hides its fixtures')
}

function metered(runtime: Runtime, fixture: FixtureFunction, name: string, isWorkerScoped: boolean): FixtureFunction {
  const open = (phase: string): Execution => {
    const { meter } = runtime
    const acrossFiles = isWorkerScoped && meter.settings.workersAreShared === true
    return new Execution(meter, { ...OUTSIDE_TESTS, fixture: { name: phase, acrossFiles } })
  }

  return async (context, use) => {
    let execution = open(name)
    // The code after `use` resumes in this same scope, so the scope itself must change.
    const scope: Scope = { session: execution.root }
    const useThenTearDown = async (value: unknown) => {
      close(execution, 'passed')
      await use(value)
      execution = open(`${name} (teardown)`)
      scope.session = execution.root
    }
    try {
      await runtime.scopes.run(scope, () => fixture(context, useThenTearDown))
    } catch (error) {
      close(execution, 'failed')
      throw error
    }
    close(execution, 'passed')
  }
}

/** Throws if a call was refused, whatever the fixture swallowed. */
function close(execution: Execution, result: 'passed' | 'failed'): void {
  if (execution.outcome) return
  const outcome = execution.end(result)
  if (execution.root.knownAs !== undefined) execution.books.recordings?.executionEnded(execution.identity(), outcome)
  if (execution.stop && result === 'passed') throw execution.stop.error
}
