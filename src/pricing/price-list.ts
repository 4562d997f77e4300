import { withoutAccount } from '../domain/arn.js'
import type { RawRecord } from '../domain/raw.js'
import type { Rates } from '../domain/schema.js'
import { billerOf, mayPrice } from './billers.js'
import { appraise, type CostEstimate, estimate } from './estimate.js'
import { priceNames, tails, undated } from './model-names.js'
import type { CostDoubt } from './tariff.js'

type PriceEntry = [name: string, rates: Rates]

interface Found {
  requested: string | null
  vendor: string | undefined
  entry: PriceEntry | null
}

const MOST_PER_MODEL = 8

/** Finds the user's rates for a record and applies them. */
export class PriceList {
  private readonly entries = new Map<string, PriceEntry>()
  /** The latest look-ups by reported model. A key made of all three names took a third of the time of pricing. */
  private readonly found = new Map<string | null, Found[]>()

  constructor(
    rates: Record<string, Rates> = {},
    private readonly agent: string | null = null,
  ) {
    for (const entry of Object.entries(rates)) this.entries.set(withoutAccount(entry[0]).toLowerCase(), entry)
  }

  has(model: string, vendor?: string): boolean {
    return this.lookUp(model, null, vendor) !== null
  }

  ratesOf(entry: string): Rates | undefined {
    return this.entries.get(withoutAccount(entry).toLowerCase())?.[1]
  }

  onlySnapshotOf(model: string): string | undefined {
    const names = tails(model)
    const snapshots = [...this.entries.keys()].filter((name) => names.includes(undated(name)))
    return snapshots.length === 1 ? snapshots[0] : undefined
  }

  estimate(record: RawRecord): CostEstimate {
    const entry = this.entryFor(record)
    return entry ? estimate(record, ...entry) : { priced_as: null, estimated_cost_usd: 0, cost_status: 'unpriced' }
  }

  /** What keeps a record's estimate from being complete, or `undefined` if its model has no entry. */
  doubtsAbout(record: RawRecord): CostDoubt[] | undefined {
    const entry = this.entryFor(record)
    return entry ? appraise(record, ...entry).doubts : undefined
  }

  private entryFor(record: RawRecord): PriceEntry | null {
    const { model, requested_model: requested } = record
    const vendor = billerOf(record)
    const earlier = this.found.get(model) ?? []
    const same = earlier.find((each) => each.requested === requested && each.vendor === vendor)
    if (same) return same.entry
    const entry = this.lookUp(model, requested ?? this.agent, vendor)
    this.found.set(model, [{ requested, vendor, entry }, ...earlier.slice(0, MOST_PER_MODEL)])
    return entry
  }

  private lookUp(reported: string | null, requested: string | null, vendor?: string): PriceEntry | null {
    const names = priceNames(reported, requested).flatMap(tails)
    const forVendor = vendor === undefined ? [] : names.map((name) => `${vendor}:${name}`)
    for (const name of [...forVendor, ...names]) {
      const entry = this.entries.get(name)
      if (entry && mayPrice(entry[1].vendor, vendor)) return entry
    }
    return null
  }
}
