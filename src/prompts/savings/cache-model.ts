import { hash } from '../../basics/hash.js'
import { isHead } from '../outline.js'
import { extendId, type OutlinedCall } from '../outlined-call.js'

/** A block of a prompt, as a cache sees it. */
export interface ModelledBlock {
  id: number
  size: number
  kind: string
  name?: string
  /** A cache marker stands after it. */
  marked: boolean
  /** How many of its tokens the vendor really read from its cache. */
  read: number
}

/** A call as it was made, or as it would be after a fix. */
export interface ModelledCall {
  call: OutlinedCall
  model: string
  blocks: ModelledBlock[]
  /** Stands for the options whose change drops the cached history. */
  options: number
  /** Seconds for which its entries last. */
  lifetime: number
  /** Its prefixes have lost tokens, whose number is only an estimate. */
  shrunk?: boolean
}

/** In tokens from the start of a prompt: what is read, and what is in the cache afterwards. */
export interface CacheUse {
  read: number
  held: number
}

/** How many blocks before a marker Anthropic looks for an entry. */
const LOOKBACK = 20
/** A prefix that a fix shortens must pass the minimum by this much, since falling under it can double the bill. */
const SAFETY = 1.15

/** Runs calls, in the order that they started, through a prefix cache that follows their vendor's documented rules. */
export function modelCache(calls: readonly ModelledCall[]): CacheUse[] {
  const entries = new Map<number, { from: number; until: number }>()
  return calls.map(({ call, model, blocks, options, lifetime, shrunk }) => {
    const { minimum, most, needsMarker } = call.cache
    const least = shrunk ? minimum * SAFETY : minimum
    const use = { read: 0, held: 0 }
    const prefixes = prefixesOf(blocks, model, options)
    let sinceMarker = Number.POSITIVE_INFINITY
    for (const { id, tokens, marked } of prefixes.reverse()) {
      if (tokens < least) break
      sinceMarker = marked || !needsMarker ? 0 : sinceMarker + 1
      const entry = entries.get(id)
      const isAlive = entry !== undefined && call.startedAt <= entry.until
      const isRead = use.read === 0 && sinceMarker <= LOOKBACK && isAlive && entry.from <= call.startedAt
      if (isRead) use.read = Math.min(tokens, most)
      if (sinceMarker === 0) use.held ||= Math.min(tokens, most)
      if (sinceMarker > 0 && !isRead) continue
      entries.set(id, { from: isAlive ? entry.from : call.answeredAt, until: call.answeredAt + lifetime * 1000 })
    }
    return use
  })
}

function prefixesOf(blocks: readonly ModelledBlock[], model: string, options: number) {
  // Each model has a cache of its own.
  let id = hash(model)
  let tokens = 0
  return blocks.map((block) => {
    id = extendId(id, block)
    if (!isHead(block)) id = extendId(id, { id: options })
    tokens += block.size
    return { id, tokens, marked: block.marked }
  })
}

export const sizeOf = (blocks: readonly ModelledBlock[]): number => blocks.reduce((sum, { size }) => sum + size, 0)
