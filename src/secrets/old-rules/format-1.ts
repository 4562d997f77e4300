import type { ModelRequest } from '../../wire/request.js'
import { REDACTED } from '../marks.js'
import { mapLeaves } from '../places.js'
import { isPlaceholder } from './names.js'

export const FORMAT_1_HEADERS = [
  'authorization',
  'proxy-authorization',
  'x-api-key',
  'api-key',
  'x-goog-api-key',
  'x-amz-security-token',
  'cookie',
]
const SECRET_PARAMETER = /auth(?!or(?!iz))|key|token|secret|password|cookie|session|credential|signature|^sig$/i
const SECRET_FIELD =
  /^(?:x-)?(?:api[_-]?key|authorization(?:[_-]token)?|(?:access|auth|bearer|session)[_-]?token|client[_-]?secret|cookie)$/i
const HEADERS = /^(?:extra_)?headers$/

/** A body as format 1 stored it: without a few fields, and without the request's own keys. */
export function inFormat1(body: unknown, { header, path }: Pick<ModelRequest, 'header' | 'path'>): unknown {
  const query = [...new URLSearchParams(path.split('?')[1])].filter(([name]) => SECRET_PARAMETER.test(name))
  const inHeaders = FORMAT_1_HEADERS.map((name) => header(name)?.replace(/^\w+ /, '') ?? '')
  // A dummy may stand for the key that was recorded, and be a word of the prompt.
  const keys = [...inHeaders, ...query.map(([, value]) => value)].filter((key) => !isPlaceholder(key))
  return mapLeaves(body, (leaf, place, holder) => {
    if (typeof leaf !== 'string') return leaf
    const isHeader = HEADERS.test(place.at(-2) ?? '') && !Array.isArray(holder)
    if (isHeader || SECRET_FIELD.test(place.at(-1) ?? '')) return REDACTED
    return keys.reduce((text, key) => text.replaceAll(key, REDACTED), leaf)
  })
}
