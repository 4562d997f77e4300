import type { Classification, Failure } from './schema.js'

type Classified = { classification: Classification }

export interface PassCount {
  passed: number
  failed: number
}

/** Only a test's own verdict says anything about the agent. */
export const isCounted = ({ classification }: Classified): boolean =>
  classification === 'passed' || classification === 'failed'

/**
 * What counts in gates, verdicts and means. A runaway agent has failed, and its spend is real.
 * A missing recording fails its test, but says nothing about the agent.
 */
export function isMeasured(execution: Classified & { failure?: Pick<Failure, 'kind'> | null }): boolean {
  if (execution.failure?.kind === 'replay_miss') return false
  return isCounted(execution) || execution.classification === 'budget_exhausted'
}

export function countPasses(executions: readonly Classified[]): PassCount {
  const counts = { passed: 0, failed: 0 }
  for (const { classification } of executions) {
    if (classification === 'passed' || classification === 'failed') counts[classification]++
  }
  return counts
}

export const passRate = ({ passed, failed }: PassCount): number | null =>
  passed + failed === 0 ? null : passed / (passed + failed)

export function countExclusions(executions: readonly Classified[]): Record<string, number> {
  const counts: Record<string, number> = {}
  for (const execution of executions) {
    if (!isCounted(execution)) counts[execution.classification] = (counts[execution.classification] ?? 0) + 1
  }
  return counts
}

/** The executions that are trials of the test, which the hooks around an `ab` are not. */
export const trialsOf = <E extends { side: string | null }>(test: { sides?: string[]; executions: E[] }): E[] =>
  test.sides ? test.executions.filter(({ side }) => side !== null) : test.executions
