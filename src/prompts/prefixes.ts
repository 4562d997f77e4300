import { extendId, type OutlinedCall } from './outlined-call.js'

/** The start of a prompt, up to the end of a block or of a piece of a long one. */
export interface Prefix {
  id: number
  /** An estimate. */
  tokens: number
  /** The vendor could have cached just this much for the call: it has no markers, or one here. */
  canEndEntry: boolean
}

/** Shortest first. */
export function everyPrefix({ blocks, sizes, outline: { markers } }: OutlinedCall): Prefix[] {
  const prefixes: Prefix[] = []
  let [id, tokens] = [0, 0]
  for (const [at, block] of blocks.entries()) {
    const { pieces = [] } = block
    const size = sizes[at] ?? 0
    let idOfPart = id
    for (const [count, piece] of pieces.entries()) {
      idOfPart = extendId(idOfPart, { id: piece })
      const share = (count + 1) / (pieces.length + 1)
      prefixes.push({ id: idOfPart, tokens: tokens + share * size, canEndEntry: !markers })
    }
    id = extendId(id, block)
    tokens += size
    prefixes.push({ id, tokens, canEndEntry: !markers || markers.includes(at + 1) })
  }
  return prefixes
}
