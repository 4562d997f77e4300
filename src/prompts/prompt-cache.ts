import type { CacheBreak } from '../domain/schema.js'
import { type CacheRules, cacheRulesFor, USUAL_MINIMUM } from '../wire/prompt/cache-rules.js'
import { allChanges } from './changes.js'
import type { Link, OutlinedCall } from './outlined-call.js'
import { SharedPrefixes } from './shared-prefixes.js'

/** Vendors cache in steps of up to 128 tokens, so a smaller miss shows nothing. */
export const SMALLEST_MISS = 200
/** Between conversations a prefix's size is only estimated, so a miss must be at least this share of it. */
const SMALLEST_SHARE = 0.15

/** What one model's cache at one host could have given each call, by the vendor's documented rules. */
export class PromptCache {
  private readonly rules: CacheRules
  private readonly minimum: number
  private readonly reported: boolean
  private readonly prefixes = new Map<string | null, SharedPrefixes>()

  /** `calls` are all that this cache served. */
  constructor(model: string, calls: readonly OutlinedCall[]) {
    this.rules = cacheRulesFor(model)
    // A server that we do not know shows its minimum by the least that it ever read.
    const leastRead = calls.reduce((least, { record }) => Math.min(least, record.tokens.cache_read || least), Infinity)
    this.minimum = this.rules.minimum ?? Math.min(leastRead, USUAL_MINIMUM)
    // Google and Amazon leave a count of zero out. From others, no count may mean no cache.
    this.reported = calls.some(
      ({ record }) =>
        record.tokens.cache_read !== null ||
        (this.rules.minimum !== undefined && /^(gemini|bedrock|anthropic)/.test(record.api ?? '')),
    )
  }

  /** Takes the calls in the order that they started. */
  breakOf(call: OutlinedCall): CacheBreak | undefined {
    if (!this.reported) return undefined
    const { rules, minimum } = this
    const { markers, markersOnly, lifetime = 0 } = call.outline
    // A model that we do not know is taken to need cache markers if its request has any.
    const needsMarker = rules.needsMarker || markersOnly || (rules.minimum === undefined && markers !== undefined)
    call.cache = { ...rules, minimum, needsMarker, lifetime: Math.max(lifetime, rules.lifetime) }
    if (call.total < minimum) return undefined

    // Each side of an `ab` has its own, since their prompts differ on purpose and that is no break.
    const prefixes = this.prefixes.get(call.side) ?? new SharedPrefixes()
    this.prefixes.set(call.side, prefixes)
    // A gateway may add markers of its own, which shows in the counts.
    const unmarked = needsMarker && !markers && call.cached === 0
    call.follows = call.link ?? prefixes.find(call, unmarked)
    prefixes.add(call)
    if (!call.follows) return undefined
    return unmarked ? notRequested(call, call.follows) : missed(call, call.follows)
  }
}

/** The tokens of the prefix that the two calls have in common, or would have but for a change. */
const sharedTokens = (call: OutlinedCall, { earlier, length }: Link): number =>
  Math.min(call.tokensIn(length), earlier.total, call.cache.most)

function notRequested(call: OutlinedCall, link: Link): CacheBreak | undefined {
  const tokens = Math.round(sharedTokens(call, link))
  const [change] = allChanges(call, link)
  if (tokens < call.cache.minimum || change?.kind === 'model' || call.comesTooLate) return undefined
  return { kind: 'not_requested', change: change && 'edited', tokens }
}

function missed(call: OutlinedCall, link: Link): CacheBreak | undefined {
  const { needsMarker, minimum } = call.cache
  const [change] = allChanges(call, link)
  let readable = sharedTokens(call, link)
  if (needsMarker) {
    const marked = call.tokensIn(markedLength(call, link, change !== undefined))
    const wasCached = link.earlier.model === call.model ? link.earlier.cached : readable
    readable = Math.min(readable, marked, wasCached)
  }
  if (readable < minimum) return undefined

  const expired = call.comesTooLate
  // Between conversations, a prefix that had both changed and expired was never within reach.
  if (change && expired && !call.link) return undefined
  const cause = expired ? ({ kind: 'expired', at: 0 } as const) : change
  if (!cause) return undefined

  // An automatic cache also misses by chance, and a change cannot be blamed for what lies before it.
  const { at, ...what } = cause
  const blameless = needsMarker || call.record.tokens.cache_write ? 0 : call.tokensIn(at)
  const tokens = Math.round(readable - Math.max(call.read, blameless))
  if (tokens < Math.max(SMALLEST_MISS, call.link ? 0 : readable * SMALLEST_SHARE)) return undefined
  return { ...what, tokens }
}

/** How many blocks of the shared prefix the call's markers let it read. */
function markedLength({ outline, link }: OutlinedCall, { length }: Link, changed: boolean): number {
  const markers = outline.markers ?? [length]
  if (link) return markers.at(-1) ?? 0
  // Another conversation has left an entry only where it had a marker, or where moving the change would put one.
  return markers.findLast((marker) => marker <= length) ?? (changed ? length : 0)
}
