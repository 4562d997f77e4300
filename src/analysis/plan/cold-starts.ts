import { groupBy } from '../../basics/groups.js'
import { fileOfId, recordsOf } from '../../domain/raw.js'
import type { Session } from '../../domain/schema.js'
import { headSize, promptSize } from '../../domain/tokens.js'
import type { PriceList } from '../../pricing/price-list.js'
import { mean, sum } from '../../stats/intervals.js'
import { cacheRulesFor } from '../../wire/prompt/cache-rules.js'
import type { PastCases } from './history.js'
import type { Item } from './items.js'

// The executions that start together all pay for a prefix that is not cached yet. A longer run has no more of them.

/** Gives a side's sessions their `cold_usd`. */
export function withColdStarts(samples: PastCases): PastCases {
  const startOf = (session: Session) => recordsOf(session)[0]?.started_at ?? '~'
  const overSteady = (session: Session) =>
    sum(
      recordsOf(session).map(({ estimated_cost_usd: usd, steady_cost_usd: steady }) =>
        Math.max(0, (usd ?? 0) - (steady ?? Infinity)),
      ),
    )
  const all = [...samples.values()].flatMap(({ sessions }) => sessions)
  // The first is relieved only of what most cases share. Later ones also miss a document, which each new case will too.
  const most = all.length > 0 ? overSteady(all.reduce((a, b) => (startOf(b) < startOf(a) ? b : a))) : 0
  if (most === 0) return samples
  const marked = (session: Session) => ({ ...session, cold_usd: Math.min(most, overSteady(session)) })
  return new Map([...samples].map(([name, each]) => [name, { ...each, sessions: each.sessions.map(marked) }]))
}

/** Shares out among a side's items the cold starts that were seen, or as many as start together. */
export function payColdStarts(items: readonly Item[]): void {
  for (const own of groupBy(items, ({ experiment, side }) => JSON.stringify([experiment, side])).values()) {
    const [{ experiment, test }] = own
    const sessions = new Set([...new Set(own.map(({ expected }) => expected))].flatMap((each) => each?.sessions ?? []))
    const seen = [...sessions].flatMap(({ cold_usd }) => cold_usd || [])
    const scaled = sum(own.map(({ billed, expected }) => billed * (expected?.cold_usd ?? 0)))
    if (scaled === 0) continue
    const files = new Set(own.map((item) => fileOfId(item.test?.id ?? ''))).size
    const together = experiment === null ? files : (test?.concurrency ?? 1) / (test?.sides?.length ?? 1)
    const share = Math.min(1, (mean(seen) * Math.max(seen.length, together)) / scaled)
    for (const item of own) item.cold_usd = share * item.billed * (item.expected?.cold_usd ?? 0)
  }
}

/** How much less the executions beyond those that ran would cost if they read what those left in the cache. */
export function mayBeRead(items: readonly Item[], prices: PriceList): number {
  const savings = [...groupBy(items, ({ expected }) => expected)].map(([expected, own]) => {
    if (!expected) return 0
    const newCases = own.filter(({ isGuessed, billed }) => isGuessed && billed > 0).length
    const repeats = sum(own.map(({ isGuessed, billed }) => Math.max(0, billed - (isGuessed ? 1 : expected.count))))
    const times = (count: number, isRepeat: boolean) =>
      count &&
      count * mean(expected.sessions.map((each) => Math.max(0, ifRead(each, isRepeat, prices) - (each.cold_usd ?? 0))))
    return times(newCases, false) + times(repeats, true)
  })
  return sum(savings)
}

/** A repetition may read all of a first call's prompt, and another case its tools and system prompt. */
function ifRead({ records: [first], children }: Session, isRepeat: boolean, prices: PriceList): number {
  const below = sum(children.map((child) => ifRead(child, isRepeat, prices)))
  if (!first?.estimated_cost_usd) return below
  const { needsMarker, minimum = Infinity } = cacheRulesFor(first.model ?? '')
  const head = isRepeat ? undefined : headSize(first)
  const shared = head ?? promptSize(first.tokens)
  const counter = needsMarker || first.tokens.cache_write ? 'cache_write' : 'input'
  const [cold, read] = [first.tokens[counter] ?? 0, first.tokens.cache_read ?? 0]
  const moved = Math.min(cold, shared - read)
  if (shared < minimum || moved <= 0) return below
  const tokens = { ...first.tokens, [counter]: cold - moved, cache_read: read + moved }
  return below + first.estimated_cost_usd - (prices.estimate({ ...first, tokens }).estimated_cost_usd ?? 0)
}
