import { dollars } from '../basics/numbers.js'
import type { RawRecord } from '../domain/raw.js'
import type { Rates, TokenRates, UsageRecord } from '../domain/schema.js'
import { fromNano, toNano } from '../domain/tally.js'
import { lacksUsage } from '../domain/tokens.js'
import { type CostDoubt, Tariff } from './tariff.js'

export type CostEstimate = Omit<UsageRecord, keyof RawRecord>

const TOLERANCE = 0.02
/** The coarsest that vendors round to is five decimals. */
const ROUNDING_STEP_NANO = 10_000

/** How a note opens if the answer's own figure is not the estimate. */
export const COSTS_DIFFER = 'the answer reports a cost of'

function differs(estimated: number, reported: number): boolean {
  const [ours, theirs] = [toNano(estimated), toNano(reported)]
  // A reported 0 is never taken for a small cost that was rounded down.
  const rounded = theirs > 0 && theirs % ROUNDING_STEP_NANO === 0
  const rounding = rounded ? ROUNDING_STEP_NANO / 2 : 1
  return Math.abs(ours - theirs) > rounding + TOLERANCE * theirs
}

/** Prices one record with one entry. Whatever the rates cannot cover makes it `partial`, with a note. */
export function estimate(record: RawRecord, name: string, entry: Rates): CostEstimate {
  if (lacksUsage(record.tokens)) return { priced_as: name, estimated_cost_usd: null, cost_status: 'unavailable' }
  const { usd, doubts } = appraise(record, name, entry)
  if (doubts.length === 0) return { priced_as: name, estimated_cost_usd: usd, cost_status: 'complete' }
  const partial: CostEstimate = {
    priced_as: name,
    estimated_cost_usd: usd,
    cost_status: 'partial',
    cost_notes: doubts.map(({ note }) => note),
  }
  if (doubts.every(({ way }) => way === 'higher')) return partial
  return { ...partial, true_cost: doubts.every(({ way }) => way === 'lower') ? 'lower' : 'either' }
}

export function appraise(record: RawRecord, name: string, entry: Rates): { usd: number; doubts: CostDoubt[] } {
  const tariff = new Tariff(record, name, entry)
  const { doubts } = tariff
  const searches = record.web_searches ?? 0
  const microUsd = tokenCost(record, tariff) * tariff.factor + searches * (entry.web_search ?? 0) * 1000
  const usd = fromNano(Math.round(microUsd * 1000))

  if (searches > 0 && entry.web_search === undefined) tariff.lack(['web_search'], 'higher')
  for (const counter of ['cache_write', 'cache_read'] as const) {
    if (record.tokens[counter] !== null || record.counts_complete) continue
    if (tariff.has(counter) || entry[counter] !== undefined)
      doubts.push({ note: `${counter} was not reported`, way: 'higher' })
  }
  for (const charge of record.other_charges ?? []) {
    doubts.push({ note: `the rates do not cover ${charge}`, way: 'higher', leavesOut: true })
  }
  if (record.usage_gap) doubts.push({ note: 'the answer ended before its final counts', way: 'higher' })
  if (record.may_be_unbilled) doubts.push({ note: `${record.may_be_unbilled}, which may not be billed`, way: 'lower' })
  const reported = record.reported_cost_usd
  if (reported !== undefined && differs(usd, reported)) {
    const note = `${COSTS_DIFFER} ${dollars(reported)}, and the rates give ${dollars(usd)}`
    doubts.push({ note, way: reported > usd ? 'higher' : 'lower' })
  }
  return { usd, doubts }
}

/** In millionths of a dollar. */
function tokenCost(record: RawRecord, tariff: Tariff): number {
  const { tokens, media = {}, cache_write_1h } = record
  /** Some of a counter's tokens can have rates of their own. Without those, they cost at least what the rest does. */
  const costOf = (counter: keyof typeof tokens, parts: Partial<TokenRates>): number => {
    let rest = tokens[counter] ?? 0
    let cost = 0
    const plain = tariff.has(counter) ? tariff.rate(counter) : 0
    for (const key in parts) {
      const part = Math.min(parts[key as keyof TokenRates] ?? 0, rest)
      if (part > 0) cost += part * tariff.rate(key as keyof TokenRates, plain)
      rest -= part
    }
    return rest > 0 ? cost + rest * tariff.rate(counter) : cost
  }

  const made = { audio_output: media.audio_output, image_output: media.image_output }
  return (
    costOf('input', { audio_input: media.audio_input, image_input: media.image_input }) +
    costOf('output', hasOnlyMediaRate(record, tariff) ? {} : made) +
    costOf('cache_write', { cache_write_1h }) +
    costOf('cache_read', { audio_cache_read: media.audio_cache_read })
  )
}

/** A model that makes nothing but images, or speech, needs no second rate for output. */
function hasOnlyMediaRate({ api, media, tokens }: RawRecord, tariff: Tariff): boolean {
  if (!media || !api?.startsWith('other-units')) return false
  return (['image_output', 'audio_output'] as const).some((key) => media[key] === tokens.output && !tariff.has(key))
}
