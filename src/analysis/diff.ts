import type { Evidence, Pricing, UsageRecord } from '../model/schema.js'
import { PriceList } from '../pricing/price-list.js'
import { callsOf, recordsOfSuite } from './diff/calls.js'
import { type Change, changeOf, type Figures, figuresOf, overallChange, type Thresholds } from './diff/change.js'
import { warmed } from './diff/cold-cache.js'
import { gapsOf, isPartial, lostScores, unknownFigures, whyNotWhole } from './diff/gaps.js'
import { passesOf } from './diff/grades.js'
import { type Matched, matchRows } from './diff/match.js'
import { type Row, rowsOf } from './diff/rows.js'
import { exceeds, type Usage, usageOf, usageOfSuite } from './diff/usage.js'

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
export function diffRuns(older: Evidence | null, newer: Evidence, options: DiffOptions): Diff {
  const pricing = options.prices ?? ratesOfBoth(older, newer)
  const prices = {
    before: new PriceList(pricing?.rates, older?.run.agent),
    after: new PriceList(pricing?.rates, newer.run.agent),
  }
  const matched = matchRows(older ? rowsOf(older) : new Map(), rowsOf(newer))
  const { tests, overall } = compareRows(matched.pairs, prices, pricing?.rates ?? {}, options.thresholds)

  const records = recordsOfSuite(newer, prices.after)
  const ceiling = holdToCeiling(newer, records, options.maxSuiteUsd)
  const unknown = unknownFigures(tests)
  if (ceiling.doubt) unknown.push(`the suite's cost could not be held against its ceiling: ${ceiling.doubt}`)
  const gaps = gapsOf(older, newer, matched, options.optionalBefore)
  gaps.serious.push(...lostScores(tests))
  const unchecked = options.allowUnknown ? gaps.serious : [...gaps.serious, ...unknown]
  const usageOfAdded = (row: Row) => figuresOf(passesOf(row), usageOf(callsOf(row, prices.after)))

  return {
    before: older?.run.id ?? null,
    after: newer.run.id,
    priced_with: pricing?.source ?? null,
    threshold_percent: options.thresholds.tokens,
    cost_threshold_percent: options.thresholds.cost,
    overall,
    tests,
    suite: {
      before: older && figuresOfSuite(recordsOfSuite(older, prices.before)),
      after: figuresOfSuite(records),
      max_usd: options.maxSuiteUsd,
      exceeded: ceiling.exceeded,
    },
    added: matched.added.map(({ label }) => label),
    added_usage: Object.fromEntries(matched.added.map((row) => [row.label, usageOfAdded(row)])),
    gone: isPartial(newer) ? [] : matched.absent,
    not_run: isPartial(newer) ? matched.absent : [],
    missing_data: [...gaps.serious, ...unknown, ...gaps.harmless],
    unchecked,
    regressed: ceiling.exceeded || [overall, ...tests].some(({ regressions }) => regressions.length > 0),
    inconclusive: unchecked.length > 0,
  }
}

function ratesOfBoth(older: Evidence | null, newer: Evidence): Pricing | null {
  if (!older?.pricing && !newer.pricing) return null
  return { source: 'the saved rates', rates: { ...older?.pricing?.rates, ...newer.pricing?.rates } }
}

const figuresOfSuite = (records: UsageRecord[]): Figures => figuresOf({ passed: 0, failed: 0 }, usageOfSuite(records))

function holdToCeiling(
  run: Evidence,
  records: UsageRecord[],
  maxUsd: number | null,
): { exceeded: boolean; doubt?: string } {
  if (maxUsd === null) return { exceeded: false }
  const { known, doubt } = usageOfSuite(records.map(atHigherCost)).cost
  if (exceeds(known, maxUsd, 0)) return { exceeded: true }
  return { exceeded: false, doubt: doubt ?? whyNotWhole(run) }
}

/** Like every guard in dollars, the ceiling counts a reported cost where that is above the estimate. */
function atHigherCost(record: UsageRecord): UsageRecord {
  const reported = record.reported_cost_usd ?? 0
  return reported > (record.estimated_cost_usd ?? 0) ? { ...record, estimated_cost_usd: reported } : record
}

type Which = 'before' | 'after'

function compareRows(
  pairs: Matched['pairs'],
  prices: Record<Which, PriceList>,
  rates: Pricing['rates'],
  thresholds: Thresholds,
) {
  const calls = pairs.map(({ before, after }) => ({
    before: callsOf(before, prices.before),
    after: callsOf(after, prices.after),
  }))
  const warmedIn = (own: Which, other: Which) => {
    const rows = calls.map((runs) => ({ own: runs[own], other: runs[other] }))
    return warmed(rows, prices[own], rates)
  }
  const warm = { before: warmedIn('before', 'after'), after: warmedIn('after', 'before') }
  const usages: Record<Which, Usage[]> = { before: [], after: [] }
  const tests = pairs.map((rows, at) => {
    const half = (run: Which) => {
      const own = calls[at]?.[run] ?? []
      const usage = usageOf(own)
      usages[run].push(usage)
      return { row: rows[run], calls: own, usage, warmed: warm[run][at] ?? own }
    }
    return changeOf(half('before'), half('after'), thresholds)
  })
  return { tests, overall: overallChange(tests, usages.before, usages.after) }
}
