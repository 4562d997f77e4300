import { type Attribution, isRunaway, nameOf, REMEDY } from './attribution.js'
import type { Execution } from './execution.js'

// An execution that was cut short keeps the calls that still come in its context. They are mostly those of its own
// agent, but they may be those of a queue that it started, which now works for executions that run beside it.

/** For a call that is answered or fails. Only an execution that ran from its start until now can have waited for it. */
export function noteReply({ session, bystanders = [] }: Attribution): void {
  for (const bystander of bystanders) bystander.noteBeside(session.execution)
}

/** A body that has not ended may be swallowing its refusals for ever, which says nothing of a queue. */
export function noteRefusal(attribution: Attribution): void {
  if (attribution.session.execution.bodyEnd) noteReply(attribution)
}

/** A call that we or the vendor refused has no record, and was its own all the same. */
const hasAsked = (execution: Execution): boolean =>
  execution.stop !== undefined ||
  execution.rejections.length > 0 ||
  execution.faults.attempts.size > 0 ||
  execution.ownRecords().length > 0

/** It has made no call so far, and a queue may have made them in another's context. */
export const mayHaveBeenServed = (execution: Execution): boolean =>
  execution.ranBeside.length > 0 && !execution.plan.isBackground && !hasAsked(execution)

/** Give it all the executions of a test that has ended, if sides are compared by them. */
export function doubtThoseServed(executions: readonly Execution[]): void {
  const served = executions.filter((each) => mayHaveBeenServed(each) && each.outcome?.classification !== 'skipped')
  if (served.length === 0) return
  const askingSides = new Set(executions.filter(hasAsked).map(({ plan }) => plan.position.side))
  for (const execution of served) {
    // A side that never asks may well be made of rules, if the late calls ended with the body that waited for them.
    const asks = askingSides.has(execution.plan.position.side)
    const cutShort = execution.ranBeside.find((other) => asks || isRunaway(other))
    if (!cutShort || execution.inDoubt) continue
    execution.noteDoubt()
    const what = `Model calls came in the context of ${nameOf(cutShort)}, which was cut short, while other work ran and made none.`
    const remedy = `${REMEDY}, or have the agent stop when its test does.`
    execution.books.warn('uncertain_attribution', `${what} Verdicts that rest on them are withheld. ${remedy}`)
  }
}
