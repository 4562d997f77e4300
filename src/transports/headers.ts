import type { Header } from '../wire/format.js'

export const headerOf =
  (headers: Record<string, unknown>): Header =>
  (name) =>
    headers[name] === undefined ? undefined : String(headers[name])

/** Node and undici keep headers as an object, or as a flat list of names and values. */
export function pairsOf<Value>(headers: unknown): [name: string, value: Value][] {
  if (!Array.isArray(headers)) return Object.entries(headers ?? {})
  return headers.flatMap((name, at) => (at % 2 === 0 ? [[String(name), headers[at + 1]]] : []))
}

export const lowerCased = (headers: unknown): Record<string, unknown> =>
  Object.fromEntries(pairsOf(headers).map(([name, value]) => [name.toLowerCase(), value]))

/** Takes headers in either form, and in any case. */
export const headerIn = (headers: unknown): Header => headerOf(lowerCased(headers))
