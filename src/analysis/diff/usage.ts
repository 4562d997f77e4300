import { gapAdvice } from '../../domain/gaps.js'
import type { Tokens, UsageRecord } from '../../domain/schema.js'
import { lacksUsage, tokenSum, unknownTokens } from '../../domain/tokens.js'
import { callsOf, type WeightedCall } from './calls.js'
import { whyUnusual } from './failed-calls.js'
import type { DiffRow, RowSession } from './rows.js'

/** A figure that is exact, or else a lower bound with the reason that more is not known. */
export interface Bound {
  known: number
  doubt: string | undefined
}

export interface BoundedUsage {
  tokens: Bound
  cost: Bound
  counters: Tokens
  replayed: boolean
}

export const USAGE_FIGURES = ['tokens', 'cost'] as const
export type UsageFigure = (typeof USAGE_FIGURES)[number]

/** The growth per execution that is allowed, in percent. */
export type Thresholds = Record<UsageFigure, number>

/** The usage of some rows per execution, with the calls that it comes from. */
export interface RowUsage extends BoundedUsage {
  calls: WeightedCall[]
}

export type Runs<T> = Record<'before' | 'after', T>

/** A row of one run, cut down to the cases that the other run has too. */
export interface MeasuredRow {
  row: DiffRow
  usage: RowUsage
  /** With a cache as warm as the other run's. It is `usage` itself if no call was colder. */
  warmed: RowUsage
}

const noUsage = (): BoundedUsage => ({
  tokens: { known: 0, doubt: undefined },
  cost: { known: 0, doubt: undefined },
  counters: unknownTokens(),
  replayed: false,
})

const MISATTRIBUTED = 'a call may belong to another test. Use usage.bind, or run them one at a time'

export function usageOf(rows: readonly DiffRow[], calls = callsOf(rows)): RowUsage {
  const usage = noUsage()
  const sessions = rows.flatMap(({ repetitions }) => repetitions.flatMap(({ attempts }) => attempts))
  let isInDoubt = sessions.some(mayLackCall)
  for (const { record, weight } of calls) {
    // A call that may be another test's adds nothing even to a lower bound.
    if (record.attribution === 'uncertain') isInDoubt = true
    else addRecord(usage, record, weight)
    if (record.origin === 'replay') usage.replayed = true
  }
  if (isInDoubt) addDoubt(usage, MISATTRIBUTED)
  addDoubt(usage, whyUnusual(sessions))
  return Object.assign(usage, { calls })
}

const mayLackCall = ({ attribution_doubt }: RowSession): boolean => attribution_doubt === true

/** The usage of a suite's records. Whichever test made a call, it is the suite's. */
export function usageOfSuite(records: readonly UsageRecord[], doubt?: string): BoundedUsage {
  const usage = noUsage()
  for (const record of records) addRecord(usage, record, 1)
  usage.replayed = records.some(({ origin }) => origin === 'replay')
  addDoubt(usage, doubt)
  return usage
}

export function sumOfUsage(all: readonly BoundedUsage[]): BoundedUsage {
  const total = noUsage()
  for (const { tokens, cost, counters, replayed } of all) {
    addBound(total.tokens, tokens.known, tokens.doubt)
    addBound(total.cost, cost.known, cost.doubt)
    addCounters(total.counters, counters, 1)
    if (replayed) total.replayed = true
  }
  return total
}

function addRecord(usage: BoundedUsage, record: UsageRecord, weight: number): void {
  const doubt = doubtAboutTokens(record)
  addBound(usage.tokens, weight * tokenSum(record.tokens), doubt)
  addBound(usage.cost, weight * leastCostOf(record), doubt ?? doubtAboutCost(record))
  addCounters(usage.counters, record.tokens, weight)
}

/** An estimate that may be too high, as for a flex call without its rate, is no lower bound. */
const leastCostOf = ({ estimated_cost_usd, true_cost, reported_cost_usd = 0 }: UsageRecord): number =>
  true_cost ? Math.min(estimated_cost_usd ?? 0, reported_cost_usd) : (estimated_cost_usd ?? 0)

function addDoubt({ tokens, cost }: BoundedUsage, doubt: string | undefined): void {
  tokens.doubt ??= doubt
  cost.doubt ??= doubt
}

function addBound(bound: Bound, known: number, doubt: string | undefined): void {
  bound.known += known
  bound.doubt ??= doubt
}

// A loop over the counters' names takes several times as long.
function addCounters(sum: Tokens, { input, output, cache_write, cache_read }: Tokens, weight: number): void {
  if (input !== null) sum.input = (sum.input ?? 0) + weight * input
  if (output !== null) sum.output = (sum.output ?? 0) + weight * output
  if (cache_write !== null) sum.cache_write = (sum.cache_write ?? 0) + weight * cache_write
  if (cache_read !== null) sum.cache_read = (sum.cache_read ?? 0) + weight * cache_read
}

function doubtAboutTokens(record: UsageRecord): string | undefined {
  return record.usage_gap || lacksUsage(record.tokens) ? `a call has no final counts: ${gapAdvice(record)}` : undefined
}

function doubtAboutCost({ cost_status, cost_notes = [], model }: UsageRecord): string | undefined {
  if (cost_status === 'complete') return undefined
  const cause = cost_status === 'unpriced' ? 'no price' : cost_notes.join(', ')
  return `${model ?? 'a model without a name'}: ${cause}. Give complete rates with --prices`
}

const ROUNDING = 1 + 1e-9

export const exceeds = (value: number, base: number, percent: number): boolean =>
  value > base * (1 + percent / 100) * ROUNDING

/** A lower bound can prove growth in AFTER, and can rule it out in BEFORE. */
export function growthBetween(before: Bound, after: Bound, percent: number): 'grew' | 'held' | 'unknown' {
  if (exceeds(after.known, before.known, percent)) return before.doubt ? 'unknown' : 'grew'
  return after.doubt ? 'unknown' : 'held'
}

/** True if nothing that is charged for grew past the threshold, so that the cost did not, whatever the rates are. */
export function heldAtAnyRates(
  { calls: before }: RowUsage,
  { calls: after, tokens }: RowUsage,
  percent: number,
): boolean {
  if (tokens.doubt || after.some(({ record }) => record.other_charges?.length)) return false
  // Earlier releases recorded no vendor.
  const vendors = new Set(before.map(({ record }) => record.vendor))
  if (!vendors.has(undefined) && after.some(({ record }) => !vendors.has(record.vendor))) return false
  const earlier = chargesOf(before)
  return [...chargesOf(after)].every(([charge, amount]) => !exceeds(amount, earlier.get(charge) ?? 0, percent))
}

function chargesOf(calls: readonly WeightedCall[]): Map<string, number> {
  const charges = new Map<string, number>()
  for (const { record, weight } of calls) {
    const { tokens, media, cache_write_1h, web_searches, premium_requests, reported_cost_usd } = record
    const amounts = { ...tokens, ...media, cache_write_1h, web_searches, premium_requests, reported_cost_usd }
    for (const [unit, amount] of Object.entries(amounts)) {
      const charge = `${unit} ${record.service_tier} ${record.region} ${record.model}`
      if (amount) charges.set(charge, (charges.get(charge) ?? 0) + weight * amount)
    }
  }
  return charges
}
