import type { RawRecord } from '../domain/raw.js'
import { addTokens, lacksUsage, promptSize } from '../domain/tokens.js'
import type { RequestShape } from '../wire/request-shape.js'
import type { Entry } from './execution.js'
import { startsNoEarlier } from './vendor-answers.js'

// A request to a server of the suite's own is no model call if that server calls a model for it: the vendor bills the
// hop that leaves the server. It is a call only where the server answers by itself, as a fake vendor does.

/**
 * A server is making a call for the request that it serves, which therefore gives up its place in the books.
 * Gives that request's record, or on a later call the first one's.
 */
export function takeOverFrom(served: Entry): { record: RawRecord | undefined; isFirst: boolean } {
  const isFirst = !served.notes.forwarded
  const record = served.records[0] ?? served.innerCalls[0]?.records[0]
  if (isFirst) served.write([], { forwarded: true })
  return { record, isFirst }
}

/** Whether a server, which may run in another process, has made a call for this request. */
export function isForwarded(entry: Entry, { receiver }: RequestShape): boolean {
  return receiver === 'vendor' ? entry.notes.forwarded === true : entry.wasForwarded
}

/**
 * Whether an answer that has no vendor's shape is the app's own. Any call that its server made was seen. On a vendor's
 * path a failure may still be a fake vendor's, and then it was a call.
 */
export const isAppsAnswer = ({ receiver }: RequestShape, succeeded: boolean): boolean =>
  receiver === 'app' || (receiver === 'app or fake vendor' && succeeded)

/** In replay the app runs, and the calls that it makes are replayed. On a vendor's path, its recording tells. */
export const reachesAppInReplay = ({ receiver }: RequestShape, wasForwarded: () => boolean | undefined): boolean =>
  receiver === 'app' || (receiver === 'app or fake vendor' && wasForwarded() === true)

/** Books the answer of a metered server that made calls of its own for it, so that no token counts twice. */
export function bookBesideInnerCalls(entry: Entry, records: RawRecord[]): void {
  const innerCalls = entry.innerCalls.filter((call) => call.records.length > 0)
  const inner = innerCalls.flatMap((call) => call.records)
  const kept = sameCall(records, inner)
  if (kept === 'inner' || bookIfCopy(entry, records)) return
  if (kept === 'outer') innerCalls.at(-1)?.write([], { replaced: true })
  // What the server made of a replayed or mocked answer was not billed either.
  const origin = inner.at(-1)?.origin
  entry.write(records.map((record) => ({ ...record, origin: origin ?? record.origin })))
}

/** Books an answer of a server of this run that is only a vendor's answer to that server, and says whether it is. */
export function bookIfCopy(entry: Entry, records: readonly RawRecord[]): boolean {
  const [copy] = records
  if (!entry.notes.toOwnServer || !copy) return false
  const { execution } = entry.session
  // The server may run in another process.
  execution.sharing?.catchUp()
  const original = execution.books.vendorAnswers.originalOf(copy)
  if (!original) return false
  // By itself, this execution would have paid for what an earlier one left in a cache.
  const wasLeftByAnother = original.owner !== execution && !startsNoEarlier(original.record, copy)
  const origin = original.record.origin === 'mock' ? 'mock' : 'replay'
  if (!entry.notes.replaced) entry.write(wasLeftByAnother ? records.map((record) => ({ ...record, origin })) : [])
  return true
}

/**
 * A server cannot say which request it is serving if it is not Node, or is reached by a Unix socket or a forwarded port.
 * Its answer is known for a relayed one by its counts: they are those of such a server's call to another host meanwhile.
 */
export function wasRelayed(entry: Entry, host: string): boolean {
  const { execution } = entry.session
  const [outer] = entry.records
  if (!outer?.loopback || outer.usage_gap) return false
  const entries = execution.currentEntries()
  if (!execution.hasRelayedCalls) return false
  return entries.slice(entries.lastIndexOf(entry) + 1).some(({ notes: { relayedTo = host }, records: [inner] }) => {
    if (relayedTo === host || !inner || !startsNoEarlier(inner, outer)) return false
    return inner.tokens.output === outer.tokens.output && promptSize(inner.tokens) === promptSize(outer.tokens)
  })
}

/**
 * Which records to keep when a server made model calls while it answered one.
 * The inner calls are what the vendor billed. The outer one counts too only if its counts are its own.
 */
function sameCall(outer: readonly RawRecord[], inner: readonly RawRecord[]): 'inner' | 'outer' | 'both' {
  if (outer.some(({ tokens }) => lacksUsage(tokens))) return 'inner'
  const known = inner.map(({ tokens }) => tokens).filter((tokens) => !lacksUsage(tokens))
  const total = outer.map(({ tokens }) => tokens).reduce(addTokens)
  // A gateway that translates between formats may lose the cache counts or the reasoning, but not both ends.
  const candidates = known.length > 1 ? [...known, known.reduce(addTokens)] : known
  if (candidates.some((tokens) => tokens.output === total.output || promptSize(tokens) === promptSize(total)))
    return 'inner'
  const last = inner.at(-1)
  return last && lacksUsage(last.tokens) ? 'outer' : 'both'
}
