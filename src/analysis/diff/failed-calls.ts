import { groupBy } from '../../basics/groups.js'
import type { Evidence, Execution, Test } from '../../domain/schema.js'
import { ownRejections } from '../../evidence/rejected-model.js'
import { isBadKey } from '../../wire/vendor-fault.js'

export function whyUnusual(executions: readonly Pick<Execution, 'failed_call'>[]): string | undefined {
  const failure = executions.find(({ failed_call }) => failed_call)?.failed_call
  return failure && `a test passed without the answer to a call (${failure}). Run it again`
}

/** A bad key, or a request that a model rejected. It fails in every run, as an outage or a lack of credit does not. */
const isProvoked = (failure: string): boolean => isBadKey(failure) || failure.includes(' from ')

/** Earlier releases saved only a rejection's status. */
const failedWith = (execution: Execution, failure: string): boolean =>
  execution.failed_call === failure ||
  ownRejections(execution).some(({ status, model }) => model === undefined && failure.startsWith(String(status)))

const slotsOf = ({ executions }: Test) => groupBy(executions, (each) => JSON.stringify([each.side, each.case]))

/** The executions of `run` whose failed call is the test's own doing: it is usual in both runs or, in a test of one run, no outage. */
function meantIn(run: Evidence, other: Evidence | null): Execution[] {
  const others = new Map(other?.tests.map((test) => [test.id, test]))
  return run.tests.flatMap((test) => {
    const failing = test.executions.filter(({ failed_call }) => failed_call)
    const twin = others.get(test.id)
    if (!twin || failing.length === 0) return failing.filter(({ failed_call = '' }) => isProvoked(failed_call))
    const theirs = slotsOf(twin)
    return [...slotsOf(test)].flatMap(([slot, own]) =>
      [...groupBy(own, ({ failed_call }) => failed_call)].flatMap(([failure, alike]) => {
        if (failure === undefined) return []
        const isUsual = (all: Execution[]) => all.filter((each) => failedWith(each, failure)).length > all.length / 2
        return isUsual(own) && isUsual(theirs.get(slot) ?? []) ? alike : []
      }),
    )
  })
}

/** Takes `failed_call` off the executions that mean a call to fail. */
export function excuseMeantFailures(older: Evidence | null, newer: Evidence): void {
  for (const execution of [...(older ? meantIn(older, newer) : []), ...meantIn(newer, older)]) {
    execution.failed_call = undefined
  }
}
