import type { Evidence, Execution } from '../../domain/schema.js'

export function whyTooLow(executions: readonly Pick<Execution, 'failed_call'>[]): string | undefined {
  const failure = executions.find(({ failed_call }) => failed_call)?.failed_call
  return (
    failure && `a test passed without the answer to a call (${failure}), and so used less. Mend that, and run again`
  )
}

function byFailure({ tests }: Evidence): [key: string, execution: Execution][] {
  return tests.flatMap(({ id, executions }) =>
    executions
      .filter(({ failed_call }) => failed_call)
      .map((each): [string, Execution] => [JSON.stringify([id, each.side, each.case, each.failed_call]), each]),
  )
}

/** A call that fails alike in both runs is one that the test means to fail. This changes their executions. */
export function excuseUsualFailures(older: Evidence, newer: Evidence): void {
  const [before, after] = [byFailure(older), byFailure(newer)]
  const [inBefore, inAfter] = [new Map(before), new Map(after)]
  for (const [key, execution] of [...before, ...after]) {
    if (inBefore.has(key) && inAfter.has(key)) execution.failed_call = undefined
  }
}
