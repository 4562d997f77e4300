import { endOfPieces } from './outline.js'
import { extendId, type OutlinedCall } from './outlined-call.js'

/** The start of a prompt, up to the end of a block or of a piece of a long one. */
export interface Prefix {
  id: number
  /** An estimate. */
  tokens: number
  /** The call leaves just this much in the cache: that is automatic, or there is a marker here. */
  endsEntry: boolean
  /** It lies within the tools and the system prompt. */
  isHead: boolean
}

/** A gateway may add markers of its own, which only the counts show. */
export const goesByMarkers = ({ cache, outline, cached }: OutlinedCall): boolean =>
  cache.needsMarker && (outline.markers !== undefined || cached === 0)

/** Shortest first. A call that is handed a conversation can share only its head with other executions. */
export function everyPrefix(call: OutlinedCall): Prefix[] {
  const { sizes, headLength, outline } = call
  const blocks = call.link ? call.blocks.slice(0, headLength) : call.blocks
  const isAutomatic = !goesByMarkers(call)
  const prefixes: Prefix[] = []
  let [id, tokens] = [0, 0]
  for (const [at, block] of blocks.entries()) {
    const { pieces = [] } = block
    const size = sizes[at] ?? 0
    const isHead = at < headLength
    let idOfPart = id
    for (const [count, piece] of pieces.entries()) {
      idOfPart = extendId(idOfPart, { id: piece })
      const share = endOfPieces(count + 1) / endOfPieces(pieces.length + 1)
      prefixes.push({ id: idOfPart, tokens: tokens + share * size, endsEntry: isAutomatic, isHead })
    }
    id = extendId(id, block)
    tokens += size
    prefixes.push({ id, tokens, endsEntry: isAutomatic || outline.markers?.includes(at + 1) === true, isHead })
  }
  return prefixes
}
