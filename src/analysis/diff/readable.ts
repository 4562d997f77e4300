import type { UsageRecord } from '../../domain/schema.js'
import { headSize, promptSize, tokenSum } from '../../domain/tokens.js'
import type { WeightedCall } from './calls.js'

// How much a call would have read from a warm cache. Reading less than the other run did is not always a miss:
// the prefix may have become shorter, or the conversation.

/** Vendors cache in blocks and up to markers, so a call that hits may still read less than the whole. */
export const HIT_SHARE = 0.5
/** The sizes of a prompt's parts are estimates, good to about this share. */
const ESTIMATED_WITHIN = 0.15

export const readBy = ({ record }: WeightedCall): number => record.tokens.cache_read ?? 0

export const isStart = ({ record, previous }: WeightedCall): boolean =>
  !previous || promptSize(record.tokens) < promptSize(previous.record.tokens)

export const warmestOf = (calls: readonly WeightedCall[]): WeightedCall =>
  calls.reduce((a, b) => (readBy(b) > readBy(a) ? b : a))

/** What the turn before it left in the cache, if the call failed to read that. */
export function leftUnread(call: WeightedCall): number | undefined {
  if (!call.previous || isStart(call)) return undefined
  const { tokens } = call.previous.record
  const { cache_read, cache_write } = tokens
  const left = cache_write ? cache_write + (cache_read ?? 0) : cache_read || promptSize(tokens)
  return readBy(call) < left * HIT_SHARE ? left : undefined
}

/** It read more than the turn before it sent and got, which only an earlier run of the same conversation can have left. */
const readsAhead = (call: WeightedCall): boolean =>
  call.previous !== undefined && readBy(call) > tokenSum(call.previous.record.tokens)

export type RunName = 'before' | 'after'

/**
 * Whether they may all have missed only because none was answered before the last was sent. A timestamp in the prompt
 * looks the same, so AFTER has no such excuse. Replay does not show when calls were sent.
 */
export function mayAllBeCold(calls: readonly WeightedCall[], run: RunName): boolean {
  if (run === 'after') return false
  let [lastSent, firstAnswered] = [0, Number.POSITIVE_INFINITY]
  for (const { record } of calls) {
    if (record.origin !== 'live' || !record.started_at || record.first_byte_ms === undefined) return false
    const sentAt = Date.parse(record.started_at)
    lastSent = Math.max(lastSent, sentAt)
    firstAnswered = Math.min(firstAnswered, sentAt + record.first_byte_ms)
  }
  return lastSent < firstAnswered
}

/** `calls` and `theirs` are those of one slot, in `run` and in the other. */
export function readableBy(
  calls: readonly WeightedCall[],
  theirs: readonly WeightedCall[],
  run: RunName,
): (call: WeightedCall) => number {
  const theirWarmest = warmestOf(theirs)
  const hits = theirs.filter(readBy)
  const haveOnePrefix = hits.filter((call) => readBy(call) === readBy(theirWarmest)).length >= hits.length / 2
  // Then the later of them show how much of it is cached now.
  const ownMost = calls.length > 1 && haveOnePrefix && !mayAllBeCold(calls, run) ? readBy(warmestOf(calls)) : undefined
  const readOnlyHead = readBy(theirWarmest) <= (1 + ESTIMATED_WITHIN) * (headSize(theirWarmest.record) ?? 0)
  const fromEarlierRun = readsAhead(theirWarmest) ? readBy(theirWarmest) : 0
  const haveDocuments = readDifferently(calls) || readDifferently(theirs)
  const theirsByCase = new Map(theirs.map((call) => [call.repetition.case, call]))

  const inLaterTurn = (call: WeightedCall, previous: WeightedCall) => {
    const likeTheirs = Math.min(readBy(theirWarmest), promptSize(previous.record.tokens))
    return Math.max(leftUnread(call) ?? readBy(call), likeTheirs, fromEarlierRun)
  }
  const atStart = (call: WeightedCall) => {
    // A case may have a document of its own, which an earlier run left in the cache.
    const twin = theirsByCase.get(call.repetition.case)
    if (twin && haveDocuments && sendAsMuch(call.record, twin.record)) return Math.max(readBy(call), readBy(twin))
    if (ownMost !== undefined) return ownMost
    const head = readOnlyHead ? headSize(call.record) : undefined
    const hasReadHead = head !== undefined && readBy(call) >= (1 - ESTIMATED_WITHIN) * head
    return hasReadHead ? readBy(call) : Math.max(readBy(call), Math.min(readBy(theirWarmest), head ?? Infinity))
  }
  return (call) => (call.previous && !isStart(call) ? inLaterTurn(call, call.previous) : atStart(call))
}

const readDifferently = (calls: readonly WeightedCall[]): boolean => new Set(calls.map(readBy).filter(Boolean)).size > 1

const sendAsMuch = (a: UsageRecord, b: UsageRecord): boolean =>
  promptSize(a.tokens) === promptSize(b.tokens) && headSize(a) !== undefined && headSize(a) === headSize(b)
