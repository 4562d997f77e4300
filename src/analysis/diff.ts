import type { Evidence, Pricing, UsageRecord } from '../domain/schema.js'
import { PriceList } from '../pricing/price-list.js'
import type { Levels } from '../verdicts/shifts.js'
import { repriceRun } from './diff/calls.js'
import { type Readings, type RowChange, readingsOf } from './diff/change.js'
import { type ChangedCase, compareRows, type Examples } from './diff/compare-rows.js'
import { excuseMeantFailures } from './diff/failed-calls.js'
import { type Allowances, doubtAboutSuite, gapsOf, isPartial, unknownFigures, whyNotWhole } from './diff/gaps.js'
import { passesIn } from './diff/grades.js'
import { followMoves, matchRows } from './diff/match.js'
import { type DiffRow, rowsOf } from './diff/rows.js'
import { exceeds, usageOf, usageOfSuite } from './diff/usage.js'

export interface DiffOptions extends Allowances {
  /** Rates for both runs. The default is those that they saved. */
  prices: Pricing | null
  /** The most that all of AFTER may cost, replayed calls included. */
  maxSuiteUsd: number | null
}

export interface Diff {
  before: string | null
  after: string
  /** Where the rates for both runs came from. */
  priced_with: string | null
  threshold_percent: number
  cost_threshold_percent: number
  /** The p-values below which a loss is a regression, given how many comparisons there are. */
  significance: Levels
  /** All that both runs have, taken together. */
  overall: RowChange
  tests: RowChange[]
  /** The worst first. */
  changed_cases: ChangedCase[]
  /** Every live and replayed call of each run, added tests and repetitions included. */
  suite: { before: Readings | null; after: Readings; max_usd: number | null; exceeded: boolean }
  added: string[]
  /** What each of `added` uses. */
  added_usage: Record<string, Readings>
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

/** Prices both runs with the same rates, so that only usage can differ. That changes their records. */
export function diffRuns(older: Evidence | null, newer: Evidence, options: DiffOptions): Diff & { examples: Examples } {
  const pricing = options.prices ?? ratesOfBoth(older, newer)
  const prices = {
    before: new PriceList(pricing?.rates, older?.run.agent),
    after: new PriceList(pricing?.rates, newer.run.agent),
  }
  excuseMeantFailures(older, newer)
  const olderSuite = older && readingsOfSuite(older, repriceRun(older, prices.before))
  const records = repriceRun(newer, prices.after)
  const [earlier, later] = [older ? rowsOf(older) : new Map(), rowsOf(newer)]
  // A test that a filter left out may only share its name with the other.
  if (older && !isPartial(older) && !isPartial(newer)) followMoves(earlier, later)
  const matched = matchRows(earlier, later)
  const compared = compareRows(matched.pairs, { prices, rates: pricing?.rates ?? {}, thresholds: options.thresholds })
  const { tests, overall, examples } = compared

  const ceiling = holdToCeiling(newer, records, options.maxSuiteUsd)
  const unknown = unknownFigures(tests)
  if (ceiling.doubt) unknown.push(`the suite's cost could not be held against its ceiling: ${ceiling.doubt}`)
  const gaps = gapsOf(older, newer, matched, compared, options)
  const unchecked = options.allowUnknown ? gaps.serious : [...gaps.serious, ...unknown]
  const usageOfAdded = (row: DiffRow) => readingsOf(passesIn(row), usageOf([row]))

  return {
    before: older?.run.id ?? null,
    after: newer.run.id,
    priced_with: pricing?.source ?? null,
    threshold_percent: options.thresholds.tokens,
    cost_threshold_percent: options.thresholds.cost,
    significance: compared.levels,
    overall,
    tests,
    changed_cases: [...examples.keys()],
    examples,
    suite: {
      before: olderSuite,
      after: readingsOfSuite(newer, records),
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

const readingsOfSuite = (run: Evidence, records: UsageRecord[]): Readings =>
  readingsOf({ passed: 0, failed: 0 }, usageOfSuite(records, doubtAboutSuite(run)))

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

/** Like every guard in dollars, the ceiling counts the whole estimate, or a reported cost where that is higher. */
function atHigherCost(record: UsageRecord): UsageRecord {
  const estimated_cost_usd = Math.max(record.estimated_cost_usd ?? 0, record.reported_cost_usd ?? 0)
  return { ...record, estimated_cost_usd, true_cost: undefined }
}
