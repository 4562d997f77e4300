import { isHead } from '../outline.js'
import { extendId, type OutlinedCall } from '../outlined-call.js'
import { type ModelledCall, type Piece, sizeOf } from './cache-model.js'

/** One agent's calls as they were made, in the cache model's terms. */
export function asMade(calls: readonly OutlinedCall[]): ModelledCall[] {
  const made = new Map<OutlinedCall | undefined, ModelledCall>()
  for (const call of calls) {
    const pieces = piecesOf(call, made.get(call.link?.earlier))
    let { read } = call
    for (const piece of pieces) {
      piece.read = Math.min(read, piece.size)
      read -= piece.read
    }
    const options = Object.values(call.outline.settings).reduce((all, id) => extendId(all, { id }), 0)
    made.set(call, { call, model: call.model, pieces, options, lifetime: call.cache.lifetime })
  }
  return [...made.values()]
}

function piecesOf(call: OutlinedCall, earlier: ModelledCall | undefined): Piece[] {
  const { blocks, sizes, outline, headLength, link } = call
  // A gateway may add markers of its own, which shows only in the counts.
  const markers = outline.markers ?? (call.cached > 0 ? [headLength, blocks.length] : [])
  const pieces = blocks.map(({ id, kind, name }, at) => {
    return { id, kind, name, size: sizes[at] ?? 0, marked: markers.includes(at + 1), read: 0 }
  })
  const stored = link && outline.continues ? pieces[link.length - 1] : undefined
  if (!stored || !earlier) return pieces

  // The vendor holds the history, which its cache sees as if it had been sent.
  const history = earlier.pieces
    .filter((piece) => !isHead(piece))
    .map((piece) => ({ ...piece, kind: 'stored', marked: false }))
  const answer = { ...stored, size: Math.max(0, stored.size - sizeOf(history)) }
  return pieces.flatMap((piece) => (piece === stored ? [...history, answer] : piece))
}
