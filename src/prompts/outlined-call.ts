import type { RawRecord } from '../domain/raw.js'
import { promptSize } from '../domain/tokens.js'
import type { CacheRules } from '../wire/prompt/cache-rules.js'
import { type BlockOutline, isHead, type Outline } from './outline.js'
import { joinSketches, type Sketch } from './sketch.js'

export type CallCache = CacheRules & { minimum: number }

const NO_CACHE: CallCache = { needsMarker: false, minimum: Number.POSITIVE_INFINITY, most: 0, lifetime: 0 }

/** A call's record beside the outline of its prompt. */
export class OutlinedCall {
  readonly blocks: readonly BlockOutline[]
  readonly model: string
  /** The vendor's count for the whole prompt. */
  readonly total: number
  readonly startedAt: number
  /** When its answer began. Only from then on can another call read what it cached. */
  readonly answeredAt: number
  /** The same two times as the vendor saw them, which for a replayed call was when it was recorded. */
  readonly atVendor: { sentAt: number; answeredAt: number }
  readonly headLength: number
  readonly headId: number
  /** The tokens of each block, which add up to `total`. */
  sizes: number[] = []
  /** The call that this one follows in its conversation. */
  link: Link | undefined
  /** That call or, for the first of a conversation, the one of another whose prefix it has or nearly has. */
  follows: Link | undefined
  /** The rules of the cache that served it. */
  cache: CallCache = NO_CACHE
  private sketches: Partial<Record<'system' | 'tools', Sketch>> = {}

  constructor(
    readonly record: RawRecord,
    readonly outline: Outline,
    readonly side: string | null,
  ) {
    this.blocks = outline.blocks
    this.model = record.model ?? ''
    this.total = promptSize(record.tokens)
    this.startedAt = Date.parse(record.started_at ?? '')
    // Start times are cut to whole milliseconds, so without the `- 1` the next call could seem to start before this answer.
    // A replayed call has its recording's times, but was answered at once.
    this.answeredAt = this.startedAt + (record.origin === 'replay' ? 0 : (record.first_byte_ms ?? 0)) - 1
    const { recorded_at: sentAt, first_byte_ms = 0 } = record
    this.atVendor =
      sentAt === undefined
        ? { sentAt: this.startedAt, answeredAt: this.answeredAt }
        : { sentAt, answeredAt: sentAt + first_byte_ms - 1 }
    const firstTurn = this.blocks.findIndex((block) => !isHead(block))
    this.headLength = firstTurn < 0 ? this.blocks.length : firstTurn
    this.headId = this.blocks.slice(0, this.headLength).reduce(extendId, 0)
  }

  /** The tokens that it read from the cache. */
  get read(): number {
    return this.record.tokens.cache_read ?? 0
  }

  /** The tokens that it read from the cache or wrote to it. */
  get cached(): number {
    return this.read + (this.record.tokens.cache_write ?? 0)
  }

  /** Whether the entry of the call that it follows had expired. */
  get comesTooLate(): boolean {
    return this.comesTooLateFor(this.follows?.earlier)
  }

  comesTooLateFor(earlier: OutlinedCall | undefined): boolean {
    return earlier !== undefined && this.startedAt - earlier.answeredAt > earlier.cache.lifetime * 1000
  }

  head(kind: 'system' | 'tools'): BlockOutline[] {
    return this.blocks.slice(0, this.headLength).filter((block) => block.kind === kind)
  }

  sketch(kind: 'system' | 'tools'): Sketch {
    this.sketches[kind] ??= joinSketches(this.head(kind).flatMap(({ sketch }) => sketch ?? []))
    return this.sketches[kind]
  }

  /** The tokens in the first `count` blocks. */
  tokensIn(count: number): number {
    let tokens = 0
    for (let at = 0; at < count; at++) tokens += this.sizes[at] ?? 0
    return tokens
  }
}

export interface Link {
  earlier: OutlinedCall
  /** How many of the later call's blocks stand for the earlier call's prompt. */
  length: number
  /** The history was changed, and not only added to. */
  rewritten: boolean
}

const HIGH = 2 ** 32

/** The id of a list of blocks, from that of all but its last. It has 53 bits, in two halves that are mixed apart. */
export function extendId(list: number, { id }: { id: number }): number {
  const low = Math.imul((list ^ id) + 1, 0x9e3779b1)
  const high = Math.imul((list / HIGH) ^ (id / HIGH) ^ (low >>> 11), 0x85ebca6b)
  return (high >>> 11) * HIGH + ((low ^ (high >>> 15)) >>> 0)
}

/** For each block after the head, the id of the history up to it. */
export function historyIds({ blocks, headLength }: OutlinedCall): number[] {
  let id = 0
  return blocks.slice(headLength).map((block) => {
    id = extendId(id, block)
    return id
  })
}

export function sameToolNames(a: OutlinedCall, b: OutlinedCall): boolean {
  const namesOf = (call: OutlinedCall) => call.head('tools').map(({ name }) => name)
  return namesOf(a).sort().join() === namesOf(b).sort().join()
}
