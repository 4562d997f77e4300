import { isDeepStrictEqual } from 'node:util'
import { InputError } from '../basics/error.js'
import type { RawTest } from '../domain/raw.js'
import type { EarlyStopping, Experiment } from '../domain/schema.js'
import { joinReach } from './merged-reach.js'

export const cannotJoin = (test: string, cause: string): InputError =>
  new InputError(`${test}: the runs ${cause}; merge runs of one version of the test, or compare them with diff`)

export const joinTests = (a: RawTest, b: RawTest): RawTest => ({
  ...a,
  outcome: a.outcome === 'failed' || b.outcome === 'skipped' ? a.outcome : b.outcome,
  sides: joinSides(a, b),
  experiment: joinExperiments(a.id, a.experiment, b.experiment),
  executions: [...a.executions, ...b.executions],
})

/** The sides that either run has, in the test's own order, since the first is the baseline. */
function joinSides(a: RawTest, b: RawTest): string[] | undefined {
  if (!a.sides || !b.sides) return a.sides ?? b.sides
  const ran = new Set([...a.sides, ...b.sides])
  const orders = [a.experiment?.declared_sides ?? a.sides, b.experiment?.declared_sides ?? b.sides]
  const fullestFirst = orders.sort((first, second) => second.length - first.length)
  return [...new Set([...fullestFirst.flat(), ...ran])].filter((side) => ran.has(side))
}

/** What no run holds is unsampled only if none of them was interrupted. */
const ENDINGS_WORST_FIRST = ['interrupted', 'max_usd', 'settled', 'all_run'] as const

function joinExperiments(id: string, a?: Experiment, b?: Experiment): Experiment | undefined {
  if (!a || !b) return a ?? b
  // Through JSON, since a rule that is not set may be absent, undefined or empty.
  const rulesOf = ({ min_pass_rate, min_score, max_score = {}, max_latency = {}, rank_by, margin }: Experiment) =>
    JSON.parse(JSON.stringify({ min_pass_rate, min_score, max_score, max_latency, rank_by, margin }))
  if (!isDeepStrictEqual(rulesOf(a), rulesOf(b))) throw cannotJoin(id, 'differ in their gates, rankBy or margin')
  for (const [side, changes] of Object.entries(a.changes ?? {})) {
    if (!isDeepStrictEqual(changes, b.changes?.[side] ?? changes)) throw cannotJoin(id, `differ in what "${side}" is`)
  }
  return {
    ...a,
    planned: a.planned + b.planned,
    cases: a.cases && b.cases && [...new Set([...a.cases, ...b.cases])],
    repeat: a.repeat && b.repeat && Math.min(a.repeat, b.repeat),
    factors: (a.factors || b.factors) && { ...a.factors, ...b.factors },
    changes: (a.changes || b.changes) && { ...a.changes, ...b.changes },
    reach: joinReach(a.reach, b.reach),
    stop_early: a.stop_early ?? b.stop_early,
    ended: ENDINGS_WORST_FIRST.find((ending) => ending === a.ended || ending === b.ended),
    early_stopping: joinStopping(a.early_stopping, b.early_stopping),
    declared_sides: a.declared_sides ?? b.declared_sides,
  }
}

function joinStopping(a?: EarlyStopping, b?: EarlyStopping): EarlyStopping | undefined {
  if (!a || !b) return a ?? b
  const notRun = new Map(Object.entries(a.not_run))
  for (const [side, executions] of Object.entries(b.not_run)) notRun.set(side, (notRun.get(side) ?? 0) + executions)
  return {
    looks: Math.max(a.looks, b.looks),
    stopped: [...a.stopped, ...b.stopped],
    not_run: Object.fromEntries(notRun),
  }
}
