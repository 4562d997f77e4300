import type { RawRecord } from '../domain/raw.js'

/** Stands for the vendor of a call to a host that we do not know, such as a proxy or a local server. */
export const UNKNOWN_VENDOR = 'unknown'

/**
 * Nobody else can host these vendors' models, so an unknown host that serves them passes the calls on.
 * What any other vendor sells may be had elsewhere at another price, or run locally.
 */
const PASSED_ON_TO = new Set(['openai', 'anthropic', 'gemini', 'xai'])

/** Nothing for a call that no host answered: one that was mocked, or recorded by hand. */
export function billerOf({ vendor, api, origin }: RawRecord): string | undefined {
  return vendor ?? (api !== undefined && origin !== 'mock' ? UNKNOWN_VENDOR : undefined)
}

/** Whether an entry with this `vendor` may price a call that `biller` billed. */
export function mayPrice(vendor: string | undefined, biller: string | undefined): boolean {
  if (vendor === undefined || biller === undefined || vendor === biller) return true
  return biller === UNKNOWN_VENDOR && PASSED_ON_TO.has(vendor)
}
