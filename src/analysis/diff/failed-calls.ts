import { groupBy } from '../../basics/groups.js'
import { recordsOf } from '../../domain/raw.js'
import type { Evidence, Execution, Session, Test } from '../../domain/schema.js'
import { ownRejections, rejectedModelIn } from '../../evidence/rejected-model.js'
import { isBadKey, isVendorFault } from '../../wire/vendor-fault.js'

export function whyUnusual(executions: readonly Pick<Execution, 'failed_call'>[]): string | undefined {
  const failure = executions.find(({ failed_call }) => failed_call)?.failed_call
  return failure && `a test passed without the answer to a call (${failure}). Run it again`
}

/** A bad key, or a request that a model rejected. It fails in every run, as an outage or a lack of credit does not. */
const isProvoked = (execution: Execution): boolean =>
  isBadKey(execution.failed_call ?? '') || execution.failed_call === rejectedModelIn(execution)

/** Earlier releases saved only a rejection's status. */
const failedWith = (execution: Execution, failure: string): boolean =>
  execution.failed_call === failure ||
  ownRejections(execution).some(({ status, model }) => model === undefined && failure.startsWith(String(status)))

const statusesIn = ({ rejected = [], children }: Session): number[] => [
  ...rejected.flatMap(({ status, staged }) => (staged ? [] : status)),
  ...children.flatMap(statusesIn),
]

/**
 * Tells whether another execution lost as much as this one. `failed_call` names only one failure, so an outage
 * beside a provoked error shows only in further rejections, or in that no call was answered.
 */
function losesAsMuchAs(execution: Execution, failure: string): (other: Execution) => boolean {
  // Had no retry made up for an outage, `failed_call` would name that before a bad key or request.
  const skipsOutages = isProvoked(execution)
  const counts = (status: number) => !skipsOutages || !isVendorFault(status) || isBadKey(String(status))
  const lossesOf = (each: Execution) => statusesIn(each).filter(counts).length
  const [losses, wasAnswered] = [lossesOf(execution), recordsOf(execution).length > 0]
  return (other) =>
    failedWith(other, failure) && lossesOf(other) >= losses && (wasAnswered || recordsOf(other).length === 0)
}

const slotsOf = ({ executions }: Test) => groupBy(executions, (each) => JSON.stringify([each.side, each.case]))

/** The executions of `run` whose failed call is the test's own doing: it is usual in both runs or, in a test of one run, no outage. */
function meantIn(run: Evidence, other: Evidence | null): Execution[] {
  const others = new Map(other?.tests.map((test) => [test.id, test]))
  return run.tests.flatMap((test) => {
    const failing = test.executions.filter(({ failed_call }) => failed_call)
    const twin = others.get(test.id)
    if (!twin || failing.length === 0) return failing.filter(isProvoked)
    const theirs = slotsOf(twin)
    return [...slotsOf(test)].flatMap(([slot, own]) =>
      own.filter((execution) => {
        if (!execution.failed_call) return false
        const isAlike = losesAsMuchAs(execution, execution.failed_call)
        return [own, theirs.get(slot) ?? []].every((all) => all.filter(isAlike).length > all.length / 2)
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
