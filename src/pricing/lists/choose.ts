import { groupBy } from '../../basics/groups.js'
import type { Rates } from '../../domain/schema.js'
import { tails, undated } from '../model-names.js'
import { TOKEN_RATES } from '../units.js'
import type { Listing } from './listing.js'
import { rankOf, vendorOf } from './vendors.js'

export type PricedListing = Omit<Listing, 'rates'> & { rates: Rates }

/** The listing that prices a model, and the one of the model's names that found it. */
export interface Match {
  name: string
  listing: PricedListing
}

/** Why a list gives a model no rates, with the listings that the user may choose from. */
export interface NoMatch {
  reason: string
  listings?: Listing[]
}

/** No real name has this many slashes. */
const MOST_PARTS = 8

/** The rates of one region do not stand for the model's. */
const AWS_REGION = /^[a-z]{2}(?:-gov)?-[a-z]+-\d$/

/** Lists differ in case, and in writing 4.5 or 4-5. */
const fold = (name: string): string => name.trim().toLowerCase().replaceAll('.', '-')

/** The listings of a price list, by every name that they answer to. */
export class Listings {
  private readonly byName = new Map<string, Set<Listing>>()

  constructor(listings: Listing[]) {
    for (const listing of listings) {
      // Vertex's `@default` is what a request without a version gets.
      for (const name of listing.names.flatMap((each) => [each, each.replace(/@default$/, '')])) {
        const parts = fold(`${listing.provider}/${name}`).split('/').slice(-MOST_PARTS)
        for (let from = 0; from < parts.length; from++) {
          const tail = parts.slice(from).join('/')
          this.byName.set(tail, (this.byName.get(tail) ?? new Set()).add(listing))
          if (AWS_REGION.test(parts[from] ?? '')) break
        }
      }
    }
  }

  /** Tries each of a model's names, and then each without its date, among the listings of those who may have billed it. */
  choose(names: readonly string[], mayHaveBilled: (listing: Listing) => boolean): Match | NoMatch | undefined {
    const otherModels = names.filter((name) => this.hasOwnPrice(name)).flatMap((name) => tails(undated(name)))
    for (const spell of [(name: string) => name, undated]) {
      for (const name of names) {
        if (tails(spell(name)).some((tail) => otherModels.includes(tail))) continue
        const listings = this.named(spell(name)).filter(mayHaveBilled)
        if (listings.length > 0) return among(closest(listings), name)
      }
    }
    return undefined
  }

  private named(name: string): Listing[] {
    return [...(this.byName.get(fold(name).replace(/^models\//, '')) ?? [])]
  }

  /** Azure answers with a snapshot's date, which lists often leave out. Some snapshots, though, cost more than the latest. */
  private hasOwnPrice(snapshot: string): boolean {
    if (undated(snapshot) === snapshot) return false
    const latest = closest(this.named(undated(snapshot))).filter(isPriced)
    const differs = ({ provider, rates }: PricedListing) =>
      latest.some(
        (other) =>
          other.provider === provider && (other.rates.input !== rates.input || other.rates.output !== rates.output),
      )
    return closest(this.named(snapshot)).filter(isPriced).some(differs)
  }
}

/** Of azure/NAME and azure/eu/NAME, the longer is taken only if it is asked for. */
function closest(listings: Listing[]): Listing[] {
  const depth = ({ provider, names: [name = ''] }: Listing) => name.replace(`${provider}/`, '').split('/').length
  // A list can have one vendor under its own name and under another, as `azure` and `azure_ai`. The first wins a tie.
  const distance = (listing: Listing) => 2 * depth(listing) + Number(vendorOf(listing.provider) !== listing.provider)
  return [...groupBy(listings, ({ provider }) => vendorOf(provider)).values()].flatMap((own) => {
    const least = Math.min(...own.map(distance))
    return own.filter((listing) => distance(listing) === least)
  })
}

const isPriced = (listing: Listing): listing is PricedListing => typeof listing.rates !== 'string'

function among(unranked: Listing[], name: string): Match | NoMatch {
  const listings = unranked.toSorted((a, b) => rankOf(a.provider) - rankOf(b.provider))
  const priced = listings.filter(isPriced)
  const size = ({ rates }: PricedListing) => Object.keys(rates).length
  const [chosen] = priced.toSorted((a, b) => rankOf(a.provider) - rankOf(b.provider) || size(b) - size(a))
  if (!chosen) return { reason: String(listings[0]?.rates) }
  const allAgree = priced.length === listings.length && priced.every(({ rates }) => agree(rates, chosen.rates))
  return allAgree ? { name, listing: chosen } : { reason: 'its listings disagree', listings }
}

/** A listing that leaves out a rate does not contradict one that gives it. One without long_context does. */
function agree(a: Rates, b: Rates): boolean {
  const keys = [...TOKEN_RATES, 'web_search'] as const
  if (keys.some((key) => a[key] !== undefined && b[key] !== undefined && a[key] !== b[key])) return false
  if (!a.long_context || !b.long_context) return a.long_context === b.long_context
  return a.long_context.threshold === b.long_context.threshold && agree(a.long_context, b.long_context)
}
