import { isObject } from '../basics/json.js'
import type { Pricing } from '../domain/schema.js'

/** The rates that a run was saved with, and of the `newer` ones only the entries and rates that those lack. */
export function fillIn(saved: Pricing | null, newer: Pricing): Pricing {
  const newerByName = new Map(Object.entries(newer.rates).map(([name, entry]) => [name.toLowerCase(), entry]))
  const own = Object.entries(saved?.rates ?? {}).map(([name, entry]) => {
    const added = newerByName.get(name.toLowerCase())
    const isSameVendor = added && (!added.vendor || !entry.vendor || added.vendor === entry.vendor)
    return [name, isSameVendor ? { ...withLacking(entry, added), vendor: entry.vendor } : entry]
  })
  return { ...newer, rates: { ...newer.rates, ...Object.fromEntries(own) } }
}

function withLacking<T extends object>(own: T, added: T): T {
  const filled = { ...added, ...own }
  for (const key in own) {
    const [ours, theirs] = [own[key], added[key]]
    if (isObject(ours) && isObject(theirs)) filled[key] = withLacking(ours, theirs)
  }
  return filled
}
