import type { Place } from '../places.js'

// What a value's place in a body says of it, since format 2.

/** Vendors' sealed blobs, which hold no clear text and must go back to them unchanged. */
const SEALED = /^(?:signature|thought_?signature|encrypted_(?:content|index))$/i

export const isSealed = (text: string, place: Place): boolean => SEALED.test(place.at(-1) ?? '') && !text.includes(' ')

/** The items of a list go by the list's name. */
export function namesAt(place: Place): [name: string, parent: string | undefined] {
  const [name = '', parent, grandparent] = place.filter((key) => !/^\d+$/.test(key)).reverse()
  // In a JSON Schema, `properties.credentials` describes a field and holds none.
  return [name, grandparent === 'properties' ? '' : parent]
}

/** Bodies carry headers for gateways and remote MCP servers, under names that no list could foresee. */
export const isHeader = (place: Place): boolean => /headers$/i.test(place.at(-2) ?? '') && place.at(-3) !== 'properties'

export const isToolServer = (place: Place): boolean =>
  /^server_?url$/i.test(place.at(-1) ?? '') || (place.at(-1) === 'url' && place.some((key) => /mcp|^tools$/i.test(key)))
