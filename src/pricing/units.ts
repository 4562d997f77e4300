import type { Rates } from '../domain/schema.js'
import { STARTER_MODEL } from './names.js'

export const MILLION = 1_000_000
export const PER_TOKENS = [1, 1000, MILLION]

// Nearly every model costs more than these per million tokens, and less per thousand.
const LEAST_TYPICAL_OUTPUT = 0.1
const LEAST_TYPICAL_EMBEDDING = 0.001
/** Even among cheap models, hardly any costs less. */
const LEAST_OUTPUT = 0.03

export const TOKEN_RATES = [
  'input',
  'output',
  'cache_write',
  'cache_write_1h',
  'cache_read',
  'audio_input',
  'audio_output',
  'audio_cache_read',
  'image_input',
  'image_output',
] as const

/** Drops the noise that multiplying decimal fractions leaves. */
export const tidy = (amount: number): number => Number(amount.toPrecision(12))

/** Converts rates per `from` tokens to rates per `to` tokens. Searches stay per thousand, and factors as they are. */
export function rescale<R extends Rates>(rates: R, from: number, to: number): R {
  if (from === to) return rates
  const scaled = { ...rates }
  for (const key of TOKEN_RATES) {
    const rate = rates[key]
    if (rate !== undefined) scaled[key] = tidy((rate * to) / from)
  }
  if (rates.long_context) scaled.long_context = rescale(rates.long_context, from, to)
  if (!rates.tiers) return scaled
  const tiers = Object.entries(rates.tiers).map(([name, tier]) => [
    name,
    typeof tier === 'number' ? tier : rescale(tier, from, to),
  ])
  return { ...scaled, tiers: Object.fromEntries(tiers) }
}

/** The median of the rates above zero. Rates span decades, so the middle of two is their geometric mean. */
function typical(rates: number[]): number | undefined {
  const sorted = rates.filter((rate) => rate > 0).sort((a, b) => a - b)
  const low = sorted[Math.floor((sorted.length - 1) / 2)]
  const high = sorted[Math.floor(sorted.length / 2)]
  return low === undefined || high === undefined ? undefined : tidy(Math.sqrt(low * high))
}

/** The name of an entry below the comment that `prices import` writes. A `vendor` shows nothing, since users write that too. */
const IMPORTED = /, imported \d{4}-\d\d-\d\d\r?\n[ \t]*"?([^"\s]+)"? *=/g

/** Why the rates of a file with this `text` are unlikely to be per million tokens, if they are. */
export function suspectUnit(rates: Record<string, Rates>, text: string): string | undefined {
  const describe = (kind: string, rate: number) => `${kind} is $${Number(rate.toPrecision(3))}`
  // The starter's rates say nothing of those that a user typed.
  const entries = Object.entries(rates).filter(([name]) => name !== STARTER_MODEL)
  const imported = new Set(Array.from(text.matchAll(IMPORTED), ([, name]) => name))
  const typed = entries.filter(([name]) => !imported.has(name))
  if (typed.length === 0) return undefined
  const output = typical(entries.map(([, entry]) => entry.output))
  const input = typical(entries.map(([, entry]) => entry.input))
  if (output !== undefined && output < LEAST_TYPICAL_OUTPUT) return describe('its typical output rate', output)
  if (output === undefined && input !== undefined && input < LEAST_TYPICAL_EMBEDDING) {
    return describe('its typical input rate', input)
  }
  // One entry may be copied from a page with another unit.
  for (const [name, entry] of typed) {
    const [kind, least] =
      entry.output > 0 ? (['output', LEAST_OUTPUT] as const) : (['input', LEAST_TYPICAL_EMBEDDING] as const)
    if (entry[kind] > 0 && entry[kind] < least)
      return describe(`the ${kind} rate of ${JSON.stringify(name)}`, entry[kind])
  }
  return undefined
}
