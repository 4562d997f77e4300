import { isObject } from '../basics/json.js'

// Large output is made in pieces, since V8 cannot hold a string of 512 MiB.

const PIECE_LENGTH = 1 << 16
const ITEMS_PER_PIECE = 100

/** Joins short pieces, so that writing them takes few system calls. */
export function* batched(pieces: Iterable<string>): Generator<string> {
  let batch = ''
  for (const piece of pieces) {
    if (batch.length + piece.length > PIECE_LENGTH && batch !== '') {
      yield batch
      batch = ''
    }
    batch += piece
  }
  yield batch
}

/** The text of `JSON.stringify` for plain data, split at the fields of objects and the items of their lists. */
export function* jsonPieces(value: unknown): Generator<string> {
  if (Array.isArray(value)) yield* listPieces(value)
  else if (isObject(value)) yield* objectPieces(value)
  else yield JSON.stringify(value)
}

function* listPieces(items: readonly unknown[]): Generator<string> {
  yield '['
  for (let at = 0; at < items.length; at += ITEMS_PER_PIECE) {
    if (at > 0) yield ','
    yield JSON.stringify(items.slice(at, at + ITEMS_PER_PIECE)).slice(1, -1)
  }
  yield ']'
}

function* objectPieces(fields: object): Generator<string> {
  let separator = ''
  yield '{'
  for (const [key, field] of Object.entries(fields)) {
    if (field === undefined) continue
    yield `${separator}${JSON.stringify(key)}:`
    yield* jsonPieces(field)
    separator = ','
  }
  yield '}'
}
