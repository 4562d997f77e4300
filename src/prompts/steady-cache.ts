import { groupBy } from '../basics/groups.js'
import { percentile } from '../stats/percentile.js'
import { type ComparedExecution, type Reader, readersBySide } from './cache-sharing.js'
import type { OutlinedCall } from './outlined-call.js'
import { goesByMarkers } from './prefixes.js'
import { SMALLEST_MISS } from './prompt-cache.js'

// An experiment bends what its sides pay. One reads from the prompt cache what another side or repetition paid to
// write, and each pays for a cold start within a few cases. Neither happens to the side that is shipped.

/** A call has read a prefix and no more if its count lies this close to our estimate, which ends at a whole piece. */
const NEAR_ESTIMATE = { low: 0.5, high: 1.25, piece: 1500 }
/** A call that reads less than this share of a prefix has missed some of it. */
const WHOLE_SHARE = 0.9

/** After a handoff the conversation goes on, but with another head. */
const opensConversation = ({ link, headId, model }: OutlinedCall): boolean =>
  !link || link.earlier.headId !== headId || link.earlier.model !== model

const isCounted = ({ record }: OutlinedCall): boolean =>
  record.origin !== 'mock' && !record.combined && !record.usage_gap

/** Gives `steady` to the calls of a run's experiments that would have used the cache otherwise if their side ran alone, and for long. */
export function addSteadyCounts(executions: readonly ComparedExecution[]): void {
  const openings = executions
    .flatMap((execution) => execution.calls.map((call) => ({ call, execution })))
    .filter(({ call }) => opensConversation(call) && isCounted(call))
    .sort((a, b) => a.call.atVendor.sentAt - b.call.atVendor.sentAt)
  for (const served of groupBy(openings, ({ call }) => `${call.outline.host} ${call.model}`).values()) {
    if (!served.some(({ call, execution }) => execution.side !== undefined && call.read >= SMALLEST_MISS)) continue
    for (const readers of readersBySide(served)) {
      for (const alike of groupBy(readers, ({ own }) => own?.id).values()) steady(alike)
    }
  }
}

/** `readers` are the openings of one side that have the same prefix of their own, in the order that they were sent. */
function steady(readers: readonly Reader[]): void {
  const usual = usualRead(readers)
  for (const [at, { call, own, isCommon, warmFrom, lenders }] of readers.entries()) {
    const { read } = call
    // A miss after the first answer is the vendor's habit, and no cold start.
    const isEarly = call.atVendor.sentAt < warmFrom || (isCommon && at === 0)
    const isCold = isEarly && read < WHOLE_SHARE * usual
    if (isCold) setRead(call, Math.min(usual, call.total), false)
    else if (lenders) {
      // Where only markers leave entries, what the lenders read was none of this side's.
      const unaided = goesByMarkers(call) && !own ? 0 : Math.max(usual, lenders.leastRead)
      setRead(call, Math.min(read, unaided), lenders.wrote)
    }
  }
}

/** The vendor's own count for their prefix, or 0 if nothing shows that it is cached. */
function usualRead(readers: readonly Reader[]): number {
  const reads = readers.flatMap((reader) => readOfOwnPrefix(reader) ?? [])
  return percentile(reads, 0.5) ?? 0
}

function readOfOwnPrefix({ call, own, lenders }: Reader): number | undefined {
  if (!own || own.tokens < call.cache.minimum) return undefined
  const { low, high, piece } = NEAR_ESTIMATE
  const { read } = call
  const unaided = lenders?.leastRead ?? read
  if (unaided >= WHOLE_SHARE * own.tokens) return unaided
  // A lender may have missed the cache, or marked less of the prompt.
  if (read >= low * own.tokens && read <= high * own.tokens + piece) return read
  return unaided >= low * own.tokens ? unaided : undefined
}

function setRead(call: OutlinedCall, read: number, isWritten: boolean): void {
  const { cache_write: billed } = call.record.tokens
  const lost = call.read - read
  if (Math.abs(lost) < SMALLEST_MISS) return
  // What it now reads comes off its writes first, since those begin where the read ends.
  const stillWritten = billed && lost < 0 ? Math.max(0, billed + lost) : billed
  const cache_write = isWritten ? (stillWritten ?? 0) + lost : stillWritten
  call.record.steady = {
    input: call.total - read - (cache_write ?? 0),
    cache_write,
    cache_read: read,
    cache_write_1h: writtenForAnHour(call, read, cache_write ?? 0) || undefined,
  }
}

/** Markers for an hour come before the others, and the vendor bills their rate from the end of the read to the last of them. */
function writtenForAnHour(call: OutlinedCall, read: number, written: number): number {
  const { markers, lastHourMarker } = call.outline
  if (lastHourMarker === undefined) return 0
  if (lastHourMarker === markers?.at(-1)) return written
  const marked = call.tokensIn(lastHourMarker)
  return read >= NEAR_ESTIMATE.low * marked ? 0 : Math.min(written, Math.round(marked - read))
}
