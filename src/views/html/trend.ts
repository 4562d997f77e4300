import { plural } from '../../basics/numbers.js'
import { recordsOfRun } from '../../model/raw.js'
import type { Evidence, Totals } from '../../model/schema.js'

export interface TrendPoint {
  id: string
  started_at: string
  /** Live calls or, in a run that has none, what replay stood in for. */
  totals: Totals
  /** Why the run is not the whole suite, live. */
  gaps: string[]
  /** Runs compare only if these are the same. */
  repeat: number
  agent: string | null
  unpriced: string[]
}

export function trendPoint(evidence: Evidence): TrendPoint {
  const { run, totals, models, models_without_pricing } = evidence
  const replays = totals.not_billed !== undefined && recordsOfRun(evidence).some(({ origin }) => origin === 'replay')
  const gaps: string[] = []
  if (replays) gaps.push(totals.calls === 0 ? 'replayed' : 'partly replayed')
  else if (totals.calls === 0) gaps.push('no live call')
  if (run.status === 'interrupted') gaps.push('interrupted')
  if (run.filtered) gaps.push('filtered')
  if (run.failed_files?.length) gaps.push(`${plural(run.failed_files.length, 'file')} did not run`)
  return {
    id: run.id,
    started_at: run.started_at,
    totals: replays && totals.calls === 0 ? (totals.not_billed ?? totals) : totals,
    gaps,
    repeat: run.repeat ?? 1,
    agent: run.agent,
    unpriced: models_without_pricing.filter((model) => models[model]?.calls),
  }
}

export type TrendMeasure = 'cost' | 'tokens'

/** For each run, why it is off the line. The line goes through the whole runs of the most usual set-up. */
export function reasonsApart(points: readonly TrendPoint[], measure: TrendMeasure): string[][] {
  const setUpOf = ({ repeat, agent, unpriced }: TrendPoint) =>
    JSON.stringify([repeat, agent, measure === 'cost' && unpriced])
  const whole = points.filter(({ gaps }) => gaps.length === 0)
  const runsLike = (point: TrendPoint) => whole.filter((other) => setUpOf(other) === setUpOf(point)).length
  const [usual] = whole.toReversed().sort((a, b) => runsLike(b) - runsLike(a) || a.repeat - b.repeat)

  return points.map((point) => {
    const reasons = [...point.gaps]
    if (point.repeat !== (usual?.repeat ?? 1)) reasons.push(`repeat ${point.repeat}`)
    if (usual && point.agent !== usual.agent) reasons.push(point.agent === null ? 'no agent' : `agent ${point.agent}`)
    if (point.totals.calls_without_usage > 0) reasons.push('calls without usage')
    if (measure === 'cost' && usual && reasons.length === 0 && setUpOf(point) !== setUpOf(usual)) {
      reasons.push('other models were priced')
    }
    return reasons
  })
}

const LENGTH_OF_TIME = { minutes: 16, seconds: 19, milliseconds: 23 }

export const runTime = (iso: string, length = LENGTH_OF_TIME.minutes): string => iso.slice(0, length).replace('T', ' ')

/** When each run started, just exactly enough to tell them apart. */
export function runTimes(points: readonly TrendPoint[]): string[] {
  const timesTo = (length: number) => points.map(({ started_at }) => runTime(started_at, length))
  const enough = Object.values(LENGTH_OF_TIME).find((length) => new Set(timesTo(length)).size === points.length)
  return timesTo(enough ?? LENGTH_OF_TIME.milliseconds)
}
