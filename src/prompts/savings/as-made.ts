import { isHead } from '../outline.js'
import { extendId, type OutlinedCall } from '../outlined-call.js'
import { type ModelledBlock, type ModelledCall, sizeOf } from './cache-model.js'

/** One agent's calls as they were made, in the cache model's terms. */
export function asMade(calls: readonly OutlinedCall[]): ModelledCall[] {
  const made = new Map<OutlinedCall | undefined, ModelledCall>()
  for (const call of calls) {
    const blocks = blocksOf(call, made.get(call.link?.earlier))
    let { read } = call
    for (const block of blocks) {
      block.read = Math.min(read, block.size)
      read -= block.read
    }
    const options = Object.values(call.outline.settings).reduce((all, id) => extendId(all, { id }), 0)
    made.set(call, { call, model: call.model, blocks, options, lifetime: call.cache.lifetime })
  }
  return [...made.values()]
}

function blocksOf(call: OutlinedCall, earlier: ModelledCall | undefined): ModelledBlock[] {
  const { sizes, outline, headLength, link } = call
  // A gateway may add markers of its own, which shows only in the counts.
  const markers = outline.markers ?? (call.cached > 0 ? [headLength, call.blocks.length] : [])
  const blocks = call.blocks.map(({ id, kind, name }, at) => {
    return { id, kind, name, size: sizes[at] ?? 0, marked: markers.includes(at + 1), read: 0 }
  })
  const stored = link && outline.continues ? blocks[link.length - 1] : undefined
  if (!stored || !earlier) return blocks

  // The vendor holds the history, which its cache sees as if it had been sent.
  const history = earlier.blocks
    .filter((block) => !isHead(block))
    .map((block) => ({ ...block, kind: 'stored', marked: false }))
  const answer = { ...stored, size: Math.max(0, stored.size - sizeOf(history)) }
  return blocks.flatMap((block) => (block === stored ? [...history, answer] : block))
}
