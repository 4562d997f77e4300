import { dollars } from '../basics/numbers.js'
import type { RawRecord } from '../model/raw.js'
import type { Rates, UsageRecord } from '../model/schema.js'
import { fromNano, toNano } from '../model/tally.js'
import { lacksUsage, promptSize } from '../model/tokens.js'

export type Estimate = Omit<UsageRecord, keyof RawRecord>

type TokenRates = Omit<Rates, 'web_search' | 'long_context'>

const LIST_PRICE_TIERS = new Set(['default', 'standard', 'auto', 'on_demand'])
const CHEAPER_TIER = /flex|batch/

const TOLERANCE = 0.02
/** The coarsest that vendors round to is five decimals. */
const ROUNDING_STEP_NANO = 10_000

/** How a note opens if the answer's own figure is not the estimate. */
export const COSTS_DIFFER = 'the answer reports a cost of'

function differs(estimated: number, reported: number): boolean {
  const [ours, theirs] = [toNano(estimated), toNano(reported)]
  // A reported 0 means that nothing was billed, however little the call would have cost.
  const rounded = theirs > 0 && theirs % ROUNDING_STEP_NANO === 0
  const rounding = rounded ? ROUNDING_STEP_NANO / 2 : 1
  return Math.abs(ours - theirs) > rounding + TOLERANCE * theirs
}

/** Why an estimate is partial. */
export interface Doubt {
  note: string
  /**
   * A `rate` that the entry lacks and a `charge` that no rate expresses both leave out money that was spent.
   * With any `other` doubt, no such money is known of.
   */
  kind: 'rate' | 'charge' | 'other'
}

/** Prices one record with one entry. Whatever the rates cannot cover makes it `partial`, with a note. */
export function estimate(record: RawRecord, name: string, entry: Rates): Estimate {
  if (lacksUsage(record.tokens)) return { priced_as: name, estimated_cost_usd: null, cost_status: 'unavailable' }
  const { usd, doubts } = appraise(record, entry)
  if (doubts.length === 0) return { priced_as: name, estimated_cost_usd: usd, cost_status: 'complete' }
  return {
    priced_as: name,
    estimated_cost_usd: usd,
    cost_status: 'partial',
    cost_notes: doubts.map(({ note }) => note),
  }
}

export function appraise(record: RawRecord, entry: Rates): { usd: number; doubts: Doubt[] } {
  const { input, output, cache_write, cache_read } = record.tokens
  const doubts: Doubt[] = []
  const doubt = (kind: Doubt['kind'], note: string) => doubts.push({ kind, note })

  let rates: TokenRates = entry
  if (entry.long_context && promptSize(record.tokens) > entry.long_context.threshold) {
    if (record.combined) doubt('charge', 'a sum of several prompts cannot show whether long_context applies')
    else rates = entry.long_context
  }
  const prefix = rates === entry ? '' : 'long_context.'

  const cacheCost = (counter: 'cache_write' | 'cache_read', tokens: number | null): number => {
    const rate = rates[counter]
    if (tokens && rate === undefined) doubt('rate', `no ${prefix}${counter} rate`)
    if (tokens === null && rate !== undefined && !record.counts_complete) doubt('other', `${counter} was not reported`)
    return (tokens ?? 0) * (rate ?? 0)
  }

  const hourTokens = Math.min(record.cache_write_1h ?? 0, cache_write ?? 0)
  // Without its own rate, a one-hour write costs at least what a plain write does.
  const hourPriced = rates.cache_write_1h === undefined ? 0 : hourTokens
  if (hourTokens > hourPriced) doubt('rate', `no ${prefix}cache_write_1h rate`)
  const plainWrites = cache_write === null ? null : cache_write - hourPriced

  const microUsd =
    (input ?? 0) * rates.input +
    (output ?? 0) * rates.output +
    cacheCost('cache_write', plainWrites) +
    hourPriced * (rates.cache_write_1h ?? 0) +
    cacheCost('cache_read', cache_read) +
    (record.web_searches ?? 0) * (entry.web_search ?? 0) * 1000
  const usd = fromNano(Math.round(microUsd * 1000))

  if (record.web_searches && entry.web_search === undefined) doubt('rate', 'no web_search rate')
  const tier = record.service_tier?.toLowerCase()
  if (tier && !LIST_PRICE_TIERS.has(tier)) {
    doubt(CHEAPER_TIER.test(tier) ? 'other' : 'charge', `the ${record.service_tier} service tier has its own price`)
  }
  for (const charge of record.other_charges ?? []) doubt('charge', `the rates do not cover ${charge}`)
  if (record.usage_gap) doubt('other', 'the answer ended before its final counts')
  if (record.may_be_unbilled) doubt('other', `${record.may_be_unbilled}, which may not be billed`)
  const reported = record.reported_cost_usd
  if (reported !== undefined && differs(usd, reported)) {
    doubt('other', `${COSTS_DIFFER} ${dollars(reported)}, and the rates give ${dollars(usd)}`)
  }
  return { usd, doubts }
}
