import type { RunnerTestCase, TestContext } from 'vitest'
import { RUNTIME } from '../../basics/shared-keys.js'
import { type Host, NO_SCOPES, type Scopes } from '../../context/host.js'
import { DEFAULT_SETTINGS } from '../../domain/options.js'
import type { Session } from '../../meter/execution.js'
import { Meter } from '../../meter/meter.js'
import type { Thrown } from '../../meter/outcome.js'
import { createUsage, type Usage } from '../../usage/usage.js'
import type { Sources } from '../../wiring/install.js'
import { failureOf } from './failure.js'
import { type Assignment, TestRun } from './test-run.js'

const LATEST_SESSION = Symbol('quickstarted.latestSession')
type Context = TestContext & { [LATEST_SESSION]?: Session }

// Each bundle has its own copy of this module, and they all need the same runtime.
const slots = globalThis as { [RUNTIME]?: Runtime }

export const installedRuntime = (): Runtime | undefined => slots[RUNTIME]

/** Knows which file and which tests are running in this worker. */
export class Runtime implements Host {
  meter = new Meter(DEFAULT_SETTINGS)
  readonly tests = new Map<RunnerTestCase, TestRun>()
  /** Absent in a browser, where nothing is captured. */
  sources: Sources | undefined

  constructor(readonly scopes: Scopes = NO_SCOPES) {
    Object.defineProperty(slots, RUNTIME, { value: this, configurable: true })
  }

  readonly usageProperty = usageProperty((context) => {
    const run = this.tests.get(context.task)
    if (!run?.attempt) {
      const session = context[LATEST_SESSION] ?? this.scopes.getStore()?.session?.execution.root
      return createUsage(this, session ?? this.meter.outside.root)
    }
    // Vitest keeps every context to the end of the file, so it gets the session, and not the much larger `usage`.
    context[LATEST_SESSION] = run.attempt.session
    run.usage ??= createUsage(this, run.attempt.session)
    return run.usage
  })

  failureOf(error: unknown): Thrown {
    return failureOf(error, this.meter.settings.root)
  }

  startTest(task: RunnerTestCase, assignment?: Assignment): TestRun {
    const test = new TestRun(this, task, assignment)
    this.tests.set(task, test)
    return test
  }
}

function usageProperty(usageOf: (context: Context) => Usage): PropertyDescriptor {
  return {
    get(this: Context) {
      return usageOf(this)
    },
    // A fixture that is called `usage` sets it.
    set(this: Context, value: Usage) {
      Object.defineProperty(this, 'usage', { value, writable: true, enumerable: true, configurable: true })
    },
    enumerable: true,
    configurable: true,
  }
}
