import { credentialsOf, type RequestHead } from '../known-secrets.js'
import { REDACTED } from '../marks.js'
import { mapLeaves } from '../places.js'

const SECRET_FIELD =
  /^(?:x-)?(?:api[_-]?key|authorization(?:[_-]token)?|(?:access|auth|bearer|session)[_-]?token|client[_-]?secret|cookie)$/i
const HEADERS = /^(?:extra_)?headers$/

/** A body as format 1 stored it: without a few fields, and without the request's own keys. */
export function inFormat1(body: unknown, request: RequestHead): unknown {
  const keys = credentialsOf(request).filter(({ isPlaceholder }) => !isPlaceholder)
  return mapLeaves(body, (leaf, place, holder) => {
    if (typeof leaf !== 'string') return leaf
    const isHeader = HEADERS.test(place.at(-2) ?? '') && !Array.isArray(holder)
    if (isHeader || SECRET_FIELD.test(place.at(-1) ?? '')) return REDACTED
    return keys.reduce((text, { value }) => text.replaceAll(value, REDACTED), leaf)
  })
}
