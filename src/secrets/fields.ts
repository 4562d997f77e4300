import type { Place } from './places.js'
import { secrecyOf } from './rules/secret-names.js'

// What a value's place in a body says of it.

/** Vendors' sealed blobs, which hold no clear text and must go back to them unchanged. */
const SEALED = /^(?:signature|thought_?signature|encrypted_(?:content|index))$/i

/** Fields that give a call its shape. A variable such as MODEL_KEY, or a password such as "assistant", leaves them alone. */
const STRUCTURE = /^(?:model|modelVersion|type|role|object|(?:finish|stop)_?reason)$/i

export const isSealed = (text: string, place: Place): boolean => SEALED.test(place.at(-1) ?? '') && !text.includes(' ')

export const isStructure = (place: Place): boolean => STRUCTURE.test(place.at(-1) ?? '')

/** The items of a list go by the list's name. */
export function secrecyAt(place: Place, ofName = secrecyOf): ReturnType<typeof secrecyOf> {
  const [name = '', parent, grandparent] = place.filter((key) => !/^\d+$/.test(key)).reverse()
  // In a JSON Schema, `properties.credentials` describes a field and holds none.
  return ofName(name, grandparent === 'properties' ? '' : parent)
}

/** Bodies carry headers for gateways and remote MCP servers, under names that no list could foresee. */
export const isHeader = (place: Place): boolean => /headers$/i.test(place.at(-2) ?? '') && place.at(-3) !== 'properties'

export const isToolServer = (place: Place): boolean =>
  /^server_?url$/i.test(place.at(-1) ?? '') || (place.at(-1) === 'url' && place.some((key) => /mcp|^tools$/i.test(key)))
