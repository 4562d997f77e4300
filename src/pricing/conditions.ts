import type { RawRecord } from '../domain/raw.js'
import { tails } from './model-names.js'

// What makes all the tokens of a call cheaper or dearer: its service tier and its region.

const PLAIN_TIERS = new Set(['default', 'standard', 'auto', 'on_demand'])

/** The key in `tiers` that prices a call, unless it has the plain rates. Vertex says `on_demand_flex` for `flex`. */
export function tierOf({ service_tier }: RawRecord): string | undefined {
  const tier = service_tier?.toLowerCase()
  return tier === undefined || PLAIN_TIERS.has(tier) ? undefined : tier.replace(/^on_demand_/, '')
}

export const isCheaperTier = (tier: string): boolean => tier === 'flex' || tier === 'batch'

/** These came out before their vendors began to charge for a region, and kept their prices. */
const SAME_IN_ALL_REGIONS = /gemini-[12]\.|claude-3|claude-(?:opus|sonnet)-4(?:-1)?(?:$|@|-\d{8})/

/** Whether the vendor may charge more than the entry's rates, because the call was pinned to a region. */
export function mayCostMoreInRegion({ region, model }: RawRecord): boolean {
  return region !== undefined && !SAME_IN_ALL_REGIONS.test(model ?? '')
}

/** Bedrock's ids name the region, as in `eu.anthropic.NAME`, so an entry under such an id has that region's rates. */
export const namesRegion = (entryName: string, { region }: RawRecord): boolean =>
  region !== undefined && tails(entryName).some((name) => name.startsWith(`${region}.`))

/** Only Vertex has `@` in a model's name. A record of it without a vendor is from before regions were recorded. */
export const lacksRegion = ({ vendor, api, requested_model, model }: RawRecord): boolean =>
  vendor === undefined &&
  api?.startsWith('anthropic') === true &&
  requested_model?.includes('@') === true &&
  !SAME_IN_ALL_REGIONS.test(model ?? '')
