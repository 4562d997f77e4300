import type { RawRecord } from './raw.js'
import type { Totals, UsageRecord } from './schema.js'
import { lacksUsage } from './tokens.js'

// Fractions are summed as whole billionths, so the order of a sum never changes it.
export const toNano = (amount: number): number => Math.round(amount * 1e9)
export const fromNano = (nano: number): number => nano / 1e9

type Cost = Pick<UsageRecord, 'estimated_cost_usd' | 'cost_status' | 'true_cost'>

/** A sum that knows whether any value went into it, even after values are taken out again. */
class KnownSum {
  private sum = 0
  private values = 0

  add(value: number | null, sign: number): void {
    if (value === null) return
    this.sum += sign * value
    this.values += sign
  }

  get(scale = 1): number | null {
    return this.values > 0 ? this.sum / scale : null
  }
}

/** Running totals of records, whatever their origin. A sign of -1 takes a record back. */
export class Tally {
  private calls = 0
  private withoutUsage = 0
  private incomplete = 0
  private overstated = 0
  private doubtful = 0
  private unmetered = 0
  private reporting = 0
  private nanoReported = 0
  private readonly input = new KnownSum()
  private readonly output = new KnownSum()
  private readonly cacheWrite = new KnownSum()
  private readonly cacheRead = new KnownSum()
  private readonly nanoUsd = new KnownSum()
  private readonly nanoPremium = new KnownSum()

  add(record: RawRecord, cost: Cost, sign = 1): void {
    this.calls += sign
    if (lacksUsage(record.tokens)) this.withoutUsage += sign
    if (record.usage_gap === 'unmetered') this.unmetered += sign
    if (record.reported_cost_usd !== undefined) this.reporting += sign
    this.addAmounts(record, cost, sign)
  }

  /** Adds records of which only the totals are at hand. */
  addTotals(totals: Totals): void {
    if (totals.calls === 0) return
    this.calls += totals.calls
    this.withoutUsage += totals.calls_without_usage
    this.unmetered += totals.unmetered ?? 0
    this.reporting += totals.calls_with_reported_cost ?? 0
    this.addAmounts(totals, totals, 1)
  }

  private addAmounts(used: RawRecord | Totals, cost: Cost, sign: number): void {
    const { tokens, premium_requests, reported_cost_usd } = used
    const { estimated_cost_usd: usd, cost_status, true_cost } = cost
    if (cost_status !== 'complete') this.incomplete += sign
    if (true_cost === 'lower') this.overstated += sign
    if (true_cost === 'either') this.doubtful += sign
    this.input.add(tokens.input, sign)
    this.output.add(tokens.output, sign)
    this.cacheWrite.add(tokens.cache_write, sign)
    this.cacheRead.add(tokens.cache_read, sign)
    if (usd !== null && cost_status !== 'unpriced') this.nanoUsd.add(toNano(usd), sign)
    if (typeof premium_requests === 'number') this.nanoPremium.add(toNano(premium_requests), sign)
    if (reported_cost_usd !== undefined) this.nanoReported += sign * toNano(reported_cost_usd)
  }

  totals(): Totals {
    const usd = this.nanoUsd.get(1e9)
    const totals: Totals = {
      calls: this.calls,
      calls_without_usage: this.withoutUsage,
      tokens: {
        input: this.input.get(),
        output: this.output.get(),
        cache_write: this.cacheWrite.get(),
        cache_read: this.cacheRead.get(),
      },
      estimated_cost_usd: usd,
      cost_status: this.status(usd),
      premium_requests: this.nanoPremium.get(1e9),
    }
    if (this.overstated + this.doubtful > 0) totals.true_cost = this.overstated === this.incomplete ? 'lower' : 'either'
    if (this.unmetered > 0) totals.unmetered = this.unmetered
    if (this.reporting > 0) {
      totals.reported_cost_usd = fromNano(this.nanoReported)
      totals.calls_with_reported_cost = this.reporting
    }
    return totals
  }

  private status(usd: number | null): Totals['cost_status'] {
    if (usd === null && this.unmetered === 0) return 'unavailable'
    return this.incomplete > 0 ? 'partial' : 'complete'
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
