import type { RawRecord } from './raw.js'
import type { Totals, UsageRecord } from './schema.js'
import { lacksUsage } from './tokens.js'

// Fractions are summed as whole billionths, so the order of a sum never changes it.
export const toNano = (amount: number): number => Math.round(amount * 1e9)
export const fromNano = (nano: number): number => nano / 1e9

type Cost = Pick<UsageRecord, 'estimated_cost_usd' | 'cost_status'>

/** Running totals of records, whatever their origin. A sign of -1 takes a record back. */
export class Tally {
  // Every session has a tally, so it is one flat object. Beside each sum is how many values went into it.
  private calls = 0
  private withoutUsage = 0
  private incomplete = 0
  private input = 0
  private inputs = 0
  private output = 0
  private outputs = 0
  private cacheWrite = 0
  private cacheWrites = 0
  private cacheRead = 0
  private cacheReads = 0
  private nanoUsd = 0
  private priced = 0
  private nanoPremium = 0
  private premiums = 0

  add({ tokens, premium_requests }: RawRecord, { estimated_cost_usd: usd, cost_status }: Cost, sign = 1): void {
    const { input, output, cache_write, cache_read } = tokens
    this.calls += sign
    if (lacksUsage(tokens)) this.withoutUsage += sign
    if (cost_status !== 'complete') this.incomplete += sign
    if (input !== null) {
      this.input += sign * input
      this.inputs += sign
    }
    if (output !== null) {
      this.output += sign * output
      this.outputs += sign
    }
    if (cache_write !== null) {
      this.cacheWrite += sign * cache_write
      this.cacheWrites += sign
    }
    if (cache_read !== null) {
      this.cacheRead += sign * cache_read
      this.cacheReads += sign
    }
    if (usd !== null && cost_status !== 'unpriced') {
      this.nanoUsd += sign * toNano(usd)
      this.priced += sign
    }
    if (premium_requests !== undefined) {
      this.nanoPremium += sign * toNano(premium_requests)
      this.premiums += sign
    }
  }

  totals(): Totals {
    return {
      calls: this.calls,
      calls_without_usage: this.withoutUsage,
      tokens: {
        input: this.inputs ? this.input : null,
        output: this.outputs ? this.output : null,
        cache_write: this.cacheWrites ? this.cacheWrite : null,
        cache_read: this.cacheReads ? this.cacheRead : null,
      },
      estimated_cost_usd: this.priced ? fromNano(this.nanoUsd) : null,
      cost_status: !this.priced ? 'unavailable' : this.incomplete ? 'partial' : 'complete',
      premium_requests: this.premiums ? fromNano(this.nanoPremium) : null,
    }
  }
}

/** Totals as they are saved: live calls, with all others under `not_billed`. */
export function totalsOf(records: readonly UsageRecord[]): Totals {
  const live = new Tally()
  let notBilled: Tally | undefined
  for (const record of records) {
    if (record.origin === 'live') live.add(record, record)
    else {
      notBilled ??= new Tally()
      notBilled.add(record, record)
    }
  }
  const totals = live.totals()
  if (notBilled) totals.not_billed = notBilled.totals()
  return totals
}
