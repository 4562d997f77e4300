import { type BlockOutline, isHidden } from './outline.js'
import type { Link, OutlinedCall } from './outlined-call.js'

/** Growth that is this many times what the new text suggests, or as far below it, has some other cause. */
const IMPLAUSIBLE = 5
/** Vendors add a few tokens of their own around turns. */
const SLACK = 100

/**
 * Splits the vendor's count for a prompt among its blocks. Blocks that the conversation has sent before keep their
 * sizes, so the growth of the count is what the new ones took. Text is weighed only to split that among them.
 */
export function apportion(call: OutlinedCall): number[] {
  const { blocks, total, link } = call
  // Another model has another tokenizer, so its counts say nothing.
  const sameModel = link?.earlier.model === call.model
  const known = sameModel ? knownSizes(call, link) : []
  const scale = sameModel ? scaleOf(link.earlier) : 1
  const sizes = blocks.map((block, at) => known[at] ?? (isHidden(block) ? 0 : block.weight * scale))
  if (link) sizeEchoes(call, link, known, sizes)

  const all = [...blocks.keys()]
  const fresh = all.filter((at) => known[at] === undefined)
  const hidden = fresh.filter((at) => isHidden(blocks[at] as BlockOutline))
  const unexplained = total - sumAt(sizes, all)
  const expected = sumAt(sizes, fresh)
  const growth = expected + unexplained

  if (hidden.length > 0 && unexplained >= 0) for (const at of hidden) sizes[at] = unexplained / hidden.length
  else if (expected > 0 && growth >= expected / IMPLAUSIBLE && growth <= expected * IMPLAUSIBLE + SLACK) {
    scaleTo(growth, sizes, fresh)
  } else scaleTo(total, sizes, all)
  return sizes
}

const sumAt = (sizes: readonly number[], places: readonly number[]): number =>
  places.reduce((sum, at) => sum + (sizes[at] ?? 0), 0)

function scaleTo(target: number, sizes: number[], places: readonly number[]): void {
  const sum = sumAt(sizes, places)
  for (const at of places) sizes[at] = sum > 0 ? ((sizes[at] ?? 0) * target) / sum : target / places.length
}

/** The vendor's tokens for each of our estimated ones. */
function scaleOf({ blocks, sizes }: OutlinedCall): number {
  let tokens = 0
  let weight = 0
  for (const [at, block] of blocks.entries()) {
    if (block.sizing) continue
    tokens += sizes[at] ?? 0
    weight += block.weight
  }
  return tokens > 0 ? tokens / weight : 1
}

function knownSizes(call: OutlinedCall, { earlier, length }: Link): (number | undefined)[] {
  // Vendors drop the reasoning of earlier turns once the user speaks again.
  const userSpoke = call.blocks.slice(length).some(({ kind }) => kind === 'user')
  const dropsReasoning = userSpoke && call.total < earlier.total
  const isStoredAnswer = earlier.record.id !== undefined && call.outline.continues === earlier.record.id
  let byId: Map<number, number | undefined> | undefined

  return call.blocks.map((block, at) => {
    if (isStoredAnswer && at === length - 1) return storedSize(earlier, call)
    if (at >= length || block.sizing === 'varying') return undefined
    if (block.sizing === 'reasoning' && dropsReasoning) return 0
    const counterpart = earlier.blocks[at]
    if (counterpart?.id === block.id) return earlier.sizes[at]
    byId ??= new Map(earlier.blocks.map(({ id }, place) => [id, earlier.sizes[place]]))
    if (byId.has(block.id)) return byId.get(block.id)
    const edited = at < call.headLength && counterpart?.kind === block.kind && !block.sizing && !counterpart.sizing
    return edited ? ((earlier.sizes[at] ?? 0) * block.weight) / counterpart.weight : undefined
  })
}

/** The vendor keeps a call's history and its answer, but not the tools and instructions that are sent each time. */
function storedSize(earlier: OutlinedCall, { headLength }: OutlinedCall): number {
  const sentEachTime = earlier.tokensIn(Math.min(earlier.headLength, headLength))
  return earlier.total - sentEachTime + (earlier.record.tokens.output ?? 0)
}

/** Reasoning that is sent back, and items sent by id, hide their size. The earlier call's output counts give it. */
function sizeEchoes(call: OutlinedCall, link: Link, known: (number | undefined)[], sizes: number[]): void {
  const { tokens, reasoning_tokens } = link.earlier.record
  const placesOf = (sizing: BlockOutline['sizing']) =>
    [...call.blocks.keys()].filter((at) => call.blocks[at]?.sizing === sizing && known[at] === undefined)
  const references = placesOf('reference')
  const reasoning = placesOf('reasoning')
  if (references.length > 0) scaleTo(tokens.output ?? 0, sizes, [...references, ...reasoning])
  else if (reasoning_tokens) scaleTo(reasoning_tokens, sizes, reasoning)
}
