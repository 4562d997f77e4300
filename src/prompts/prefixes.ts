import { endOfPieces } from './outline.js'
import { extendId, type OutlinedCall } from './outlined-call.js'

/** The start of a prompt, up to the end of a block or of a piece of a long one. */
export interface Prefix {
  id: number
  /** An estimate. */
  tokens: number
  /** The call leaves just this much in the cache: that is automatic, or there is a marker here. */
  endsEntry: boolean
}

/** Shortest first. */
export function everyPrefix({ blocks, sizes, cache, outline: { markers = [] } }: OutlinedCall): Prefix[] {
  const prefixes: Prefix[] = []
  let [id, tokens] = [0, 0]
  for (const [at, block] of blocks.entries()) {
    const { pieces = [] } = block
    const size = sizes[at] ?? 0
    let idOfPart = id
    for (const [count, piece] of pieces.entries()) {
      idOfPart = extendId(idOfPart, { id: piece })
      const share = endOfPieces(count + 1) / endOfPieces(pieces.length + 1)
      prefixes.push({ id: idOfPart, tokens: tokens + share * size, endsEntry: !cache.needsMarker })
    }
    id = extendId(id, block)
    tokens += size
    prefixes.push({ id, tokens, endsEntry: !cache.needsMarker || markers.includes(at + 1) })
  }
  return prefixes
}
