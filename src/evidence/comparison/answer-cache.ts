import { groupBy } from '../../basics/groups.js'
import { integer } from '../../basics/numbers.js'
import { splitRecords } from '../../domain/raw.js'
import type { Execution } from '../../domain/schema.js'
import { mayLack } from '../../verdicts/figures.js'
import { isGraded } from '../../verdicts/trial.js'

// A side may answer some cases without a model, as a router does. It then does so also when it is a case's first to run.
// A side that reads a cache of answers does so only after another execution has asked, and may have that one's answer.

/** The most that luck may explain. */
const BY_LUCK = 0.01

/** Says which side of an `ab` reads such a cache, if one does. The executions are in the order in which they started. */
export function whyAnswersAreShared(executions: readonly Execution[]): string | undefined {
  const asked = new Set<string | undefined>()
  const answers = new Set<string | undefined>()
  const runs = executions.filter(isGraded).flatMap((execution) => {
    if (execution.side === null) return []
    const { own } = splitRecords(execution)
    // A cache in the suite's own server gives another execution's answer as a replayed call.
    const hasCall = own.some(({ origin, id }) => origin !== 'replay' || id === undefined || !answers.has(id))
    for (const { id } of own) answers.add(id)
    const run = { side: execution.side, hasCall, isLater: asked.has(execution.case) }
    if (run.hasCall) asked.add(execution.case)
    return run
  })
  for (const [side, own] of groupBy(runs, (run) => run.side)) {
    const silent = own.filter(({ hasCall }) => !hasCall)
    const first = own.filter(({ isLater }) => !isLater)
    if (mayLack(silent.length, own.length) || first.some(({ hasCall }) => !hasCall)) continue
    if ((1 - silent.length / own.length) ** first.length > BY_LUCK) continue
    return `"${side}" made no call in ${integer(silent.length)} executions, and only after another had asked for the same case. Turn your cache of answers off`
  }
  return undefined
}
