import type { Rates } from '../../domain/schema.js'
import { mayPrice, UNKNOWN_VENDOR } from '../billers.js'
import { keysLacking, type UnpricedModel } from '../unpriced.js'
import type { ListingSearch, Listings, PricedListing } from './choose.js'
import type { Listing } from './listing.js'
import { resells, vendorOf } from './vendors.js'

/** Rates are dollars per million tokens. */
export interface ImportedRates {
  /** `lacks` names the rates that the run needed and the list does not give. */
  added: { model: string; provider: string; listed_as: string; rates: Rates; lacks: string[] }[]
  not_added: { model: string; reason: string; listings?: Listing[] }[]
}

/** By the list's name for it, or by ours, which may cover several of the list's. */
export function isFrom(provider: string, listing: Listing): boolean {
  const name = provider.trim().toLowerCase()
  return listing.provider.toLowerCase() === name || vendorOf(listing.provider) === name
}

/** Finds each model's rates at whoever billed it. One that the user named has no records. `taken` holds the names that the price file has already. */
export function selectRates(
  wanted: readonly UnpricedModel[],
  listings: Listings,
  { provider, taken }: { provider: string | undefined; taken: readonly string[] },
): ImportedRates {
  const result: ImportedRates = { added: [], not_added: [] }
  const vendorOfEntry = new Map<string, string | undefined>(taken.map((name) => [name.toLowerCase(), undefined]))
  for (const model of wanted) {
    const known = model.vendor === UNKNOWN_VENDOR ? undefined : model.vendor
    const choice = chooseFor({ ...model, vendor: known }, listings, provider)
    if (choice.kind !== 'found') {
      result.not_added.push({ model: model.name, ...whyNot(choice, known, provider) })
      continue
    }
    const { listing } = choice
    const vendor = mayPrice(vendorOf(listing.provider), model.vendor) ? vendorOf(listing.provider) : UNKNOWN_VENDOR
    // A model that two vendors billed needs an entry for each.
    const isTaken =
      vendorOfEntry.has(choice.name.toLowerCase()) && vendorOfEntry.get(choice.name.toLowerCase()) !== vendor
    const name = isTaken ? `${vendor}:${choice.name}` : choice.name
    // Two snapshots may both come down to the name that was requested.
    if (vendorOfEntry.has(name.toLowerCase())) continue
    vendorOfEntry.set(name.toLowerCase(), vendor)
    const rates = { ...listing.rates, vendor }
    const lacks = keysLacking(model.records, name, rates).map((path) => path.join('.'))
    result.added.push({ model: name, provider: listing.provider, listed_as: listing.names[0] ?? name, rates, lacks })
  }
  return result
}

type SearchOrResale = ListingSearch | { kind: 'resold'; listing: PricedListing }

function chooseFor(
  { names, vendor, records }: UnpricedModel,
  listings: Listings,
  provider: string | undefined,
): SearchOrResale {
  const choice = listings.choose(
    names,
    (listing) =>
      (provider === undefined || isFrom(provider, listing)) &&
      (vendor === undefined || vendorOf(listing.provider) === vendor),
  )
  if (choice.kind !== 'found' || vendor !== undefined || provider !== undefined || records.length === 0) return choice
  // A call to an unknown host, under the maker's own name for the model, is no sign of a reseller.
  const isResold = resells(choice.listing.provider, choice.name)
  return isResold ? { kind: 'resold', listing: choice.listing } : choice
}

function whyNot(
  outcome: Exclude<SearchOrResale, { kind: 'found' }>,
  vendor: string | undefined,
  provider: string | undefined,
): { reason: string; listings?: Listing[] } {
  if (outcome.kind === 'disagree') return { reason: 'its listings disagree', listings: outcome.listings }
  if (outcome.kind === 'resold') return { reason: 'only a reseller lists it', listings: [outcome.listing] }
  if (outcome.kind === 'unusable') return { reason: outcome.reason }
  if (vendor === undefined) return { reason: provider ? `${provider} does not list it` : 'the list does not have it' }
  if (provider && vendorOf(provider) !== vendor) return { reason: `${vendor} billed it, and not ${provider}` }
  return { reason: `${vendor} billed it, and the list does not have it from them` }
}
