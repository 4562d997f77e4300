import { groupBy } from '../basics/groups.js'
import { percentile } from '../stats/percentile.js'
import type { OutlinedCall } from './outlined-call.js'
import { everyPrefix, type Prefix } from './prefixes.js'

// An experiment bends what its sides pay. One reads from the prompt cache what another side or repetition paid to
// write, and each pays for a cold start within a few cases. Neither happens to the side that is shipped.

/** Vendors cache in steps of up to 128 tokens, so a smaller difference shows nothing. */
const SMALLEST_CHANGE = 200
/** A call has read a prefix and no more if its count lies this close to our estimate, which ends at a whole piece. */
const NEAR_ESTIMATE = { low: 0.5, high: 1.25, piece: 1500 }
/** A call that reads less than this share of what is usual found the cache cold. */
const WARM_SHARE = 0.9
/** Fewer cases than this do not show that a prefix is part of every prompt. */
const FEWEST_CASES = 3
const HOUR = 3600

/** Without cases, each repetition is one. */
type Case = string | number

export interface ComparedExecution {
  side: string
  case: Case
  /** In the order that they started. */
  calls: readonly OutlinedCall[]
}

/** The first call of a conversation. Later ones read what the call before them left. */
interface Opening {
  call: OutlinedCall
  execution: ComparedExecution
  prefixes: Prefix[]
}

/** What the openings that begin with one prefix show. */
interface Senders {
  first: ComparedExecution
  areSeveral: boolean
  /** Whoever came first read this much, and paid for the rest. */
  leastRead: number
  /** The vendor charged one of them for a write. */
  wrote: boolean
}

interface Reader {
  call: OutlinedCall
  /** The longest prefix that the side would find in the cache by itself. */
  own: Prefix | undefined
  /** Most of the side's cases have that prefix, so that in the long run nobody pays to write it. */
  isCommon: boolean
  /** Those that share a longer one with it, and so may have paid for it. */
  lenders: Senders | undefined
}

const readBy = ({ record }: OutlinedCall): number => record.tokens.cache_read ?? 0

const opensConversation = ({ link, record }: OutlinedCall): boolean =>
  !link && record.origin !== 'mock' && !record.combined && !record.usage_gap

/** Gives `steady` to the calls of one experiment that would have used the cache otherwise if their side ran alone, and for long. */
export function addSteadyCounts(executions: readonly ComparedExecution[]): void {
  const starts = executions.flatMap((execution) =>
    execution.calls.filter(opensConversation).map((call) => ({ call, execution })),
  )
  starts.sort((a, b) => a.call.startedAt - b.call.startedAt)
  for (const ofModel of groupBy(starts, ({ call }) => call.model).values()) {
    if (!ofModel.some(({ call }) => readBy(call) >= SMALLEST_CHANGE)) continue
    const openings = ofModel.map((start) => ({ ...start, prefixes: everyPrefix(start.call) }))
    const senders = sendersOf(openings)
    for (const ofSide of groupBy(openings, ({ execution }) => execution.side).values()) {
      const readers = readersOf(ofSide, senders).sort((a, b) => a.call.startedAt - b.call.startedAt)
      for (const alike of groupBy(readers, ({ own }) => own?.id).values()) steady(alike)
    }
  }
}

function sendersOf(openings: readonly Opening[]): Map<number, Senders> {
  const byPrefix = new Map<number, Senders>()
  for (const { call, execution, prefixes } of openings) {
    for (const { id } of prefixes) {
      const senders = byPrefix.get(id) ?? { first: execution, areSeveral: false, leastRead: Infinity, wrote: false }
      senders.areSeveral ||= senders.first !== execution
      senders.leastRead = Math.min(senders.leastRead, readBy(call))
      senders.wrote ||= Boolean(call.record.tokens.cache_write)
      byPrefix.set(id, senders)
    }
  }
  return byPrefix
}

function readersOf(ofSide: readonly Opening[], senders: ReadonlyMap<number, Senders>): Reader[] {
  const byCase = groupBy(ofSide, ({ execution }) => execution.case)
  const casesWith = casesByPrefix(byCase)
  const isCommon = (id: number) => (casesWith.get(id)?.count ?? 0) >= Math.max(FEWEST_CASES, byCase.size / 2)
  return [...groupBy(ofSide, ({ execution }) => execution).values()].flatMap((ofExecution) => {
    const cachedAt = new Map<number, number>()
    return ofExecution.map(({ call, execution, prefixes }) => {
      // A document that only some cases share is paid for by the first of them.
      const isOwn = ({ id }: Prefix) =>
        isCommon(id) || casesWith.get(id)?.first !== execution.case || (cachedAt.get(id) ?? Infinity) <= call.startedAt
      const ownAt = prefixes.findLastIndex((prefix) => prefix.canEndEntry && isOwn(prefix))
      const own = prefixes[ownAt]
      const shared = prefixes.slice(ownAt + 1).findLast(({ id }) => senders.get(id)?.areSeveral)
      for (const { id } of prefixes) cachedAt.set(id, Math.min(cachedAt.get(id) ?? Infinity, call.answeredAt))
      return { call, own, isCommon: own !== undefined && isCommon(own.id), lenders: shared && senders.get(shared.id) }
    })
  })
}

/** For each prefix, the first case that has it, and how many do. */
function casesByPrefix(byCase: ReadonlyMap<Case, readonly Opening[]>): Map<number, { first: Case; count: number }> {
  const found = new Map<number, { first: Case; count: number }>()
  for (const [name, openings] of byCase) {
    for (const id of new Set(openings.flatMap(({ prefixes }) => prefixes.map(({ id }) => id)))) {
      const { first = name, count = 0 } = found.get(id) ?? {}
      found.set(id, { first, count: count + 1 })
    }
  }
  return found
}

/** `readers` are the openings of one side that have the same prefix of their own, in the order that they started. */
function steady(readers: readonly Reader[]): void {
  const usual = usualRead(readers)
  let isStillCold = readers[0]?.isCommon === true
  for (const { call, lenders } of readers) {
    const read = readBy(call)
    isStillCold &&= read < WARM_SHARE * usual
    if (isStillCold) setRead(call, Math.min(usual, call.total), false)
    else if (lenders) setRead(call, Math.min(read, Math.max(usual, lenders.leastRead)), lenders.wrote)
  }
}

/** The vendor's own count for that prefix, or 0 if nothing shows that it is cached. */
function usualRead(readers: readonly Reader[]): number {
  const estimate = readers[0]?.own?.tokens
  if (estimate === undefined) return 0
  const { low, high, piece } = NEAR_ESTIMATE
  const reads = readers.flatMap(({ call, lenders }) => {
    const unaided = lenders?.leastRead ?? readBy(call)
    if (unaided >= low * estimate) return unaided
    // Those who share its prompt may have missed the cache, or never asked for it.
    const isOnlyItsOwn = readBy(call) >= low * estimate && readBy(call) <= high * estimate + piece
    return isOnlyItsOwn ? readBy(call) : []
  })
  return percentile(reads, 0.5) ?? 0
}

function setRead(call: OutlinedCall, read: number, isWritten: boolean): void {
  const { tokens, cache_write_1h = 0 } = call.record
  const lost = readBy(call) - read
  if (Math.abs(lost) < SMALLEST_CHANGE) return
  // What it now reads comes off its writes first, since those begin where the read ends.
  const written = tokens.cache_write && lost < 0 ? Math.max(0, tokens.cache_write + lost) : tokens.cache_write
  const cache_write = isWritten ? (written ?? 0) + lost : written
  const isForAnHour = cache_write_1h > 0 || call.outline.lifetime === HOUR
  call.record.steady = {
    input: call.total - read - (cache_write ?? 0),
    cache_write,
    cache_read: read,
    cache_write_1h: isForAnHour && cache_write ? cache_write : undefined,
  }
}
