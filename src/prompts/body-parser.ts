import { crc32 } from 'node:zlib'
import { type Json, object, tryParse } from '../basics/json.js'

/** A shorter body is not worth comparing. */
const CHUNK = 8 * 1024
const BETWEEN_ITEMS = '},{'
/** `},{` also stands between the parts of one message, where the rest cannot be parsed, so a few places are tried. */
const MOST_TRIES = 8
/** The name under which the rest of a list is parsed. */
const REST = ' rest'

/** A request's body, as `JSON.parse` gives it. */
export interface ParsedBody {
  text: string
  value: unknown
  /** A running checksum, after each chunk of the text. */
  checksums: number[]
}

/**
 * Each request of a conversation repeats the one before it, so only what follows their common start is read.
 * Results share their parts, and must not be changed.
 */
export class BodyParser {
  private previous: ParsedBody = { text: '', value: undefined, checksums: [] }

  parse(text: string): ParsedBody {
    if (text.length < CHUNK) return { text, value: JSON.parse(text), checksums: [crc32(text)] }
    const { previous } = this
    const common = commonLength(previous.text, text)
    const checksums = previous.checksums.slice(0, Math.floor(common / CHUNK))
    for (let at = checksums.length * CHUNK; at < text.length; at += CHUNK) {
      checksums.push(crc32(text.slice(at, at + CHUNK), checksums.at(-1)))
    }
    this.previous = { text, value: parseAfter(previous, text, common) ?? JSON.parse(text), checksums }
    return this.previous
  }
}

function parseAfter(previous: ParsedBody, text: string, common: number): Json | undefined {
  let at = common - BETWEEN_ITEMS.length + 1
  for (let tries = 0; tries < MOST_TRIES; tries++) {
    at = text.lastIndexOf(BETWEEN_ITEMS, at - 1)
    if (at < text.length / 2) return undefined
    const itemStart = at + BETWEEN_ITEMS.length - 1
    const ending = parseEnding(text.slice(itemStart))
    const oldEnding = ending && parseEnding(previous.text.slice(itemStart))
    if (oldEnding) return replaceEnding(object(previous.value), oldEnding, ending)
  }
  return undefined
}

/** It succeeds only from an item of a top-level list. Anywhere else, brackets or quotes are left unmatched. */
function parseEnding(text: string): Json | undefined {
  return tryParse(`{"${REST}":[${text}`) as Json | undefined
}

function replaceEnding(value: Json, oldEnding: Json, ending: Json): Json | undefined {
  const fields = Object.entries(value).filter(([name]) => !Object.hasOwn(oldEnding, name))
  const [listName, list] = fields.pop() ?? []
  const { [REST]: items, ...laterFields } = ending
  const oldItems = oldEnding[REST]
  if (listName === undefined || !Array.isArray(list) || !Array.isArray(oldItems)) return undefined
  const kept = list.slice(0, list.length - oldItems.length)
  return { ...Object.fromEntries(fields), [listName]: kept.concat(items), ...laterFields }
}

/** Found by halving, since comparing whole slices is far quicker than comparing characters. */
function commonLength(a: string, b: string): number {
  let same = 0
  let most = Math.min(a.length, b.length)
  while (same < most) {
    const middle = Math.ceil((same + most) / 2)
    if (a.slice(same, middle) === b.slice(same, middle)) same = middle
    else most = middle - 1
  }
  return same
}
