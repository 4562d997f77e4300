import type { RunnerTask } from 'vitest'
import type { Scope } from '../../context/host.js'
import type { Runtime } from './runtime.js'

/** The task and the suites around it, innermost first. */
const lineage = (task: RunnerTask | undefined): RunnerTask[] => (task ? [task, ...lineage(task.suite)] : [])

export const isConcurrent = (suite: RunnerTask): boolean => lineage(suite).some(({ concurrent }) => concurrent)

/** The hooks of a concurrent suite run beside the tests of other suites, which must not get their calls. */
export function scopeOfHooks(runtime: Runtime, suite: RunnerTask): Scope | undefined {
  if (!isConcurrent(suite)) return undefined
  const suites = lineage(suite)
  const isInHook = () => {
    // A suite's `afterAll` runs in the scope that its last child left.
    const open = suites.find(({ result }) => result?.state === 'run')
    return open !== undefined && ![...runtime.tests.keys()].some((test) => lineage(test).includes(open))
  }
  return { session: runtime.meter.outside.root, isInHook }
}

/** With the names of the suites around it. A file has none, and nor has a suite whose hooks may run beside another's. */
export function suiteName(suite: RunnerTask | undefined): string | undefined {
  if (!suite || suite === suite.file || isConcurrent(suite)) return undefined
  const names = lineage(suite).map(({ name }) => name)
  return names.reverse().join(' > ')
}
