import { closest } from 'fastest-levenshtein'

/** As vendors' price pages call them. The nearest spelling would be another rate. */
const SYNONYMS = new Map([
  ['cached_input', 'cache_read'],
  ['cached', 'cache_read'],
  ['cache_hit', 'cache_read'],
  ['prompt', 'input'],
  ['completion', 'output'],
])

export function unknownKey(key: string, known: readonly string[]): string {
  const typed = key.slice(0, 100).toLowerCase()
  const nearest = known.find((each) => each === SYNONYMS.get(typed)) ?? closest(typed, known)
  return `unknown key ${JSON.stringify(key)}; the nearest valid one is "${nearest}"`
}

export function show(value: unknown): string {
  if (Array.isArray(value)) return 'a list'
  if (typeof value === 'object' && value !== null) return 'an object'
  return typeof value === 'string' ? JSON.stringify(value.slice(0, 80)) : String(value)
}
