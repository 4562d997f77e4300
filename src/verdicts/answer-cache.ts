import { groupBy } from '../basics/groups.js'
import { integer } from '../basics/numbers.js'
import type { UsageRecord } from '../domain/schema.js'
import { mayLack } from './figures.js'
import { isGraded, type Trial } from './trial.js'

// A side may answer some cases without a model, as a router does. It then does so also when it is a case's first to run.
// A side that reads a cache of answers does so only after another execution has asked, and may have that one's answer.

/** The most that luck may explain. */
const BY_LUCK = 0.01

/** With its calls, judges aside. */
export type TrialWithCalls = Trial & { own: readonly Pick<UsageRecord, 'origin' | 'id' | 'requested_model'>[] }

/** Says which side of an `ab` reads such a cache, if one does. The trials are in the order in which they started. */
export function whyAnswersAreShared(trials: readonly TrialWithCalls[]): string | undefined {
  const asked = new Set<string | undefined>()
  const answers = new Set<string | undefined>()
  const runs = trials.filter(isGraded).map(({ side, case: name, own }) => {
    // A cache in the suite's own server gives another execution's answer as a replayed call.
    const hasCall = own.some(({ origin, id }) => origin !== 'replay' || id === undefined || !answers.has(id))
    for (const { id } of own) answers.add(id)
    const run = { side, hasCall, isLater: asked.has(name) }
    if (hasCall) asked.add(name)
    return run
  })
  const suspects = [...groupBy(runs, ({ side }) => side)].flatMap(([side, own]) => {
    const silent = own.filter(({ hasCall }) => !hasCall).length
    const first = own.filter(({ isLater }) => !isLater)
    if (mayLack(silent, own.length) || first.some(({ hasCall }) => !hasCall)) return []
    return { side, silent, luck: (1 - silent / own.length) ** first.length }
  })
  const [named] = suspects
  if (!named || suspects.reduce((all, { luck }) => all * luck, 1) > BY_LUCK) return undefined
  return `"${named.side}" made no call in ${integer(named.silent)} executions, and only after another had asked for the same case. Turn your cache of answers off`
}

/** Sides may share work on purpose, and cache their own repetitions. But one that asks for other models has not been tested. */
export function whyGatesSawOtherModels(trials: readonly TrialWithCalls[]): string | undefined {
  const firsts = trials.filter(({ repetition }) => repetition === 1)
  const models = [...groupBy(firsts, ({ side }) => side).values()].map((own) => {
    const asked = own.flatMap((trial) => trial.own.map(({ requested_model }) => requested_model))
    return [...new Set(asked)].sort().join()
  })
  return new Set(models.filter(Boolean)).size > 1 ? whyAnswersAreShared(firsts) : undefined
}
