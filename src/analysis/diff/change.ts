import type { PassCount } from '../../model/pass-rate.js'
import type { Tokens } from '../../model/schema.js'
import { promptSize } from '../../model/tokens.js'
import { describeGrowth, whyItGrew } from '../growth.js'
import type { Call } from './calls.js'
import { passesOf, passRateShift, pooledPasses, pooledScores, type ScoreChange, scoreChanges } from './grades.js'
import type { Row } from './rows.js'
import { exceeds, heldAtAnyRates, sumOfUsage, type Usage, usageOf, verdictOn } from './usage.js'

/** The growth per execution that is allowed, in percent. */
export interface Thresholds {
  tokens: number
  cost: number
}

/** Usage is per execution, with its retries and judges. */
export interface Figures extends PassCount {
  /** `null` if it is not known in full. */
  tokens: number | null
  cost_usd: number | null
  /** The part that is known. */
  at_least: { tokens: number; cost_usd: number }
  counters: Tokens
  /** The share of prompt tokens that came from the vendor's cache. */
  cache_hit_rate: number | null
  replayed: boolean
}

export interface Change {
  id: string
  side: string | null
  before: Figures
  after: Figures
  /** Of the pass rate. */
  p_value: number | null
  scores: ScoreChange[]
  regressions: ('pass_rate' | 'score' | 'tokens' | 'cost')[]
  /** What could not be compared, and why. */
  unknown: { figure: 'tokens' | 'cost'; reason: string }[]
  /** The cost grew past the threshold only because the vendor's cache was cold. */
  cold_cache: boolean
  /** Where the growth went, if tokens or cost regressed. */
  why: string | null
}

/** A row of one run, cut down to the cases that the other run has too. */
export interface Half {
  row: Row
  calls: Call[]
  usage: Usage
  /** The same calls with a cache as warm as the other run's. It is `calls` itself if none was colder. */
  warmed: Call[]
}

export function figuresOf({ passed, failed }: PassCount, { tokens, cost, counters, replayed }: Usage): Figures {
  const prompt = promptSize(counters)
  return {
    passed,
    failed,
    tokens: tokens.doubt ? null : tokens.known,
    cost_usd: cost.doubt ? null : cost.known,
    at_least: { tokens: tokens.known, cost_usd: cost.known },
    counters,
    cache_hit_rate: counters.cache_read === null || prompt === 0 ? null : counters.cache_read / prompt,
    replayed,
  }
}

export function changeOf(before: Half, after: Half, thresholds: Thresholds): Change {
  const { p_value, fell } = passRateShift(before.row, after.row)
  const scores = scoreChanges(before.row, after.row)
  const change: Change = {
    id: after.row.id,
    side: after.row.side,
    before: figuresOf(passesOf(before.row), before.usage),
    after: figuresOf(passesOf(after.row), after.usage),
    p_value,
    scores,
    regressions: gradesThatFell(fell, scores),
    unknown: [],
    cold_cache: false,
    why: null,
  }

  // Warming moves tokens between counters, and leaves their sum alone.
  const [earlier, later] = [warmedUsage(before), warmedUsage(after)]
  for (const figure of ['tokens', 'cost'] as const) {
    const verdict = verdictOn(earlier[figure], later[figure], thresholds[figure])
    if (verdict === 'grew') change.regressions.push(figure)
    if (verdict !== 'unknown') continue
    if (figure === 'cost' && heldAtAnyRates(before.warmed, after.warmed, thresholds.cost)) continue
    const reason = later[figure].doubt ? `in AFTER, ${later[figure].doubt}` : `in BEFORE, ${earlier[figure].doubt}`
    change.unknown.push({ figure, reason })
  }

  const dearer = exceeds(change.after.at_least.cost_usd, change.before.at_least.cost_usd, thresholds.cost)
  change.cold_cache = dearer && after.warmed !== after.calls && !change.regressions.includes('cost')
  if (change.regressions.includes('tokens') || change.regressions.includes('cost')) change.why = whyOf(before, after)
  return change
}

const warmedUsage = ({ calls, usage, warmed }: Half): Usage => (warmed === calls ? usage : usageOf(warmed))

function gradesThatFell(passRateFell: boolean, scores: ScoreChange[]): Change['regressions'] {
  const fallen: Change['regressions'] = passRateFell ? ['pass_rate'] : []
  return scores.some(({ fell }) => fell) ? [...fallen, 'score'] : fallen
}

function whyOf({ row: before }: Half, { row: after }: Half): string | null {
  const sessions = ({ trials }: Row) => trials.flatMap(({ attempts }) => attempts)
  const attempts = (row: Row) => Number((sessions(row).length / row.trials.length).toFixed(1))
  const causes: string[] = []
  if (attempts(after) > attempts(before)) {
    causes.push(`retries: ${attempts(before)} → ${attempts(after)} attempts per execution`)
  }
  const growth = describeGrowth(whyItGrew(sessions(before), sessions(after)))
  if (growth) causes.push(growth)
  return causes.length > 0 ? causes.join('; ') : null
}

/** Usage is gated test by test, so only the grades can regress here. */
export function overallChange(tests: readonly Change[], before: Usage[], after: Usage[]): Change {
  const passes = pooledPasses(tests)
  const scores = pooledScores(tests)
  return {
    id: 'all tests in both runs',
    side: null,
    before: figuresOf(passes.before, sumOfUsage(before)),
    after: figuresOf(passes.after, sumOfUsage(after)),
    p_value: passes.p_value,
    scores,
    regressions: tests.length > 1 ? gradesThatFell(passes.fell, scores) : [],
    unknown: [],
    cold_cache: false,
    why: null,
  }
}
