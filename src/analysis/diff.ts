import { buildEvidence } from '../evidence/build.js'
import { recordsOfRun } from '../model/raw.js'
import type { Evidence, Pricing, UsageRecord } from '../model/schema.js'
import { PriceList } from '../pricing/price-list.js'
import { type Change, changeOf, type Figures, figuresOf, overallChange, type Thresholds } from './diff/change.js'
import { warmed } from './diff/cold-cache.js'
import { gapsOf, isPartial, lostScores, unknownFigures, whyNotWhole } from './diff/gaps.js'
import { passesOf } from './diff/grades.js'
import { type Matched, matchRows } from './diff/match.js'
import { callsOf, rowsOf } from './diff/rows.js'
import { exceeds, usageOf } from './diff/usage.js'

export interface DiffOptions {
  /** Rates for both runs. The default is those that they saved. */
  prices: Pricing | null
  thresholds: Thresholds
  /** The most that all of AFTER may cost, replayed calls included. */
  maxSuiteUsd: number | null
  /** Tokens and costs that are not known in full do not make the result inconclusive. */
  allowUnknown: boolean
  /** Nor does a BEFORE that has nothing to compare with. */
  optionalBefore: boolean
}

export interface Diff {
  before: string | null
  after: string
  /** Where the rates for both runs came from. */
  priced_with: string | null
  threshold_percent: number
  cost_threshold_percent: number
  /** All that both runs have, taken together. */
  overall: Change
  tests: Change[]
  /** Every live and replayed call of each run, added tests and repetitions included. */
  suite: { before: Figures | null; after: Figures; max_usd: number | null; exceeded: boolean }
  added: string[]
  /** What each of `added` uses. */
  added_usage: Record<string, Figures>
  gone: string[]
  /** Absent from a filtered or interrupted run, which proves nothing about them. */
  not_run: string[]
  /** Everything that could not be compared, and why. */
  missing_data: string[]
  /** Those of `missing_data` that leave a regression possible. */
  unchecked: string[]
  regressed: boolean
  inconclusive: boolean
}

/** Prices both runs with the same rates, so that only usage can differ. */
export function diffRuns(saved: Evidence | null, latest: Evidence, options: DiffOptions): Diff {
  const prices = options.prices ?? savedPrices(saved, latest)
  const older = saved && buildEvidence(saved, prices)
  const newer = buildEvidence(latest, prices)
  const matched = matchRows(older ? rowsOf(older) : new Map(), rowsOf(newer))
  const { tests, overall } = compareRows(matched.pairs, prices, newer.run.agent, options.thresholds)

  const { maxSuiteUsd } = options
  const wholeCost = usageOf(allCalls(newer).map(atHigherCost)).cost
  const exceeded = maxSuiteUsd !== null && exceeds(wholeCost.known, maxSuiteUsd, 0)
  const unknown = unknownFigures(tests)
  wholeCost.doubt ??= whyNotWhole(newer)
  if (maxSuiteUsd !== null && !exceeded && wholeCost.doubt) {
    unknown.push(`the suite's cost could not be held against its ceiling: ${wholeCost.doubt}`)
  }
  const gaps = gapsOf(older, newer, matched, options.optionalBefore)
  gaps.serious.push(...lostScores(tests))
  const unchecked = options.allowUnknown ? gaps.serious : [...gaps.serious, ...unknown]
  const whole = (run: Evidence) => figuresOf({ passed: 0, failed: 0 }, allCalls(run))

  return {
    before: older?.run.id ?? null,
    after: newer.run.id,
    priced_with: prices?.source ?? null,
    threshold_percent: options.thresholds.tokens,
    cost_threshold_percent: options.thresholds.cost,
    overall,
    tests,
    suite: { before: older && whole(older), after: whole(newer), max_usd: maxSuiteUsd, exceeded },
    added: matched.added.map(({ label }) => label),
    added_usage: Object.fromEntries(matched.added.map((row) => [row.label, figuresOf(passesOf(row), callsOf(row))])),
    gone: isPartial(newer) ? [] : matched.absent,
    not_run: isPartial(newer) ? matched.absent : [],
    missing_data: [...gaps.serious, ...unknown, ...gaps.harmless],
    unchecked,
    regressed: exceeded || [overall, ...tests].some(({ regressions }) => regressions.length > 0),
    inconclusive: unchecked.length > 0,
  }
}

function savedPrices(older: Evidence | null, newer: Evidence): Pricing | null {
  if (!older?.pricing && !newer.pricing) return null
  return { source: 'the saved rates', rates: { ...older?.pricing?.rates, ...newer.pricing?.rates } }
}

/** Whichever test made a call, it is the suite's. */
const allCalls = (run: Evidence) =>
  recordsOfRun(run)
    .filter(({ origin }) => origin !== 'mock')
    .map((record) => ({ record: record.attribution ? { ...record, attribution: undefined } : record, weight: 1 }))

/** Like every guard in dollars, the ceiling counts a reported cost where that is above the estimate. */
function atHigherCost({ record, weight }: { record: UsageRecord; weight: number }) {
  const estimated_cost_usd = Math.max(record.estimated_cost_usd ?? 0, record.reported_cost_usd ?? 0)
  return { record: { ...record, estimated_cost_usd }, weight }
}

function compareRows(pairs: Matched['pairs'], prices: Pricing | null, agent: string | null, thresholds: Thresholds) {
  const priceList = new PriceList(prices?.rates, agent)
  const calls = pairs.map(({ before, after }) => ({ before: callsOf(before), after: callsOf(after) }))
  const warmedIn = (own: 'before' | 'after', other: 'before' | 'after') =>
    warmed(
      calls.map((runs) => ({ own: runs[own], other: runs[other] })),
      priceList,
      prices?.rates ?? {},
    )
  const warm = { before: warmedIn('before', 'after'), after: warmedIn('after', 'before') }
  const tests = pairs.map((rows, at) => {
    const half = (run: 'before' | 'after') => ({
      row: rows[run],
      calls: calls[at]?.[run] ?? [],
      warmed: warm[run][at] ?? [],
    })
    return changeOf(half('before'), half('after'), thresholds)
  })
  const all = (run: 'before' | 'after') => calls.flatMap((runs) => runs[run])
  return { tests, overall: overallChange(tests, all('before'), all('after')) }
}
