import { groupBy } from '../basics/groups.js'
import type { OutlinedCall } from './outlined-call.js'
import { everyPrefix, type Prefix } from './prefixes.js'

// Who could have left in one prompt cache what each call of an experiment read from it.

/** Vendors cache in steps of up to 128 tokens, so a smaller difference shows nothing. */
export const SMALLEST_CHANGE = 200
/** Fewer cases than this do not show that a prefix is part of every prompt. */
const FEWEST_CASES = 3

/** Without cases, each repetition is one. */
type Case = string | number

export interface ComparedExecution {
  side: string
  case: Case
  calls: readonly OutlinedCall[]
}

/** The first call of a conversation. Later ones read what the call before them left. */
export interface Opening {
  call: OutlinedCall
  execution: ComparedExecution
}

interface WithPrefixes extends Opening {
  prefixes: Prefix[]
  /** The ids of those that it left in the cache. */
  entries: number[]
}

/** What the openings that left one entry show. */
interface Lenders {
  first: ComparedExecution
  areSeveral: boolean
  /** Whoever came first read this much, and paid for the rest. */
  leastRead: number
  /** The vendor charged one of them for a write. */
  wrote: boolean
}

export interface Reader {
  call: OutlinedCall
  /** The longest prefix that its side would find in the cache by itself. */
  own: Prefix | undefined
  /** Most of the side's cases have that prefix, so that in the long run nobody pays to write it. */
  isCommon: boolean
  /** Other executions left a longer one. */
  lenders: Lenders | undefined
}

export const readBy = ({ record }: OutlinedCall): number => record.tokens.cache_read ?? 0

/** Takes the openings that one cache served, in the order that they were sent, and gives them side by side. */
export function readersBySide(served: readonly Opening[]): Reader[][] {
  const openings = served.map((opening) => {
    const prefixes = everyPrefix(opening.call)
    return { ...opening, prefixes, entries: prefixes.filter(({ endsEntry }) => endsEntry).map(({ id }) => id) }
  })
  const lenders = lendersByEntry(openings)
  return [...groupBy(openings, ({ execution }) => execution.side).values()].map((own) => readersOf(own, lenders))
}

function lendersByEntry(openings: readonly WithPrefixes[]): Map<number, Lenders> {
  const byEntry = new Map<number, Lenders>()
  for (const { call, execution, entries } of openings) {
    for (const id of entries) {
      const lenders = byEntry.get(id) ?? { first: execution, areSeveral: false, leastRead: Infinity, wrote: false }
      lenders.areSeveral ||= lenders.first !== execution
      lenders.leastRead = Math.min(lenders.leastRead, readBy(call))
      lenders.wrote ||= Boolean(call.record.tokens.cache_write)
      byEntry.set(id, lenders)
    }
  }
  return byEntry
}

function readersOf(ofSide: readonly WithPrefixes[], byEntry: ReadonlyMap<number, Lenders>): Reader[] {
  const byCase = groupBy(ofSide, ({ execution }) => execution.case)
  const casesWith = casesByEntry(byCase)
  const isCommon = (id: number) => (casesWith.get(id)?.count ?? 0) >= Math.max(FEWEST_CASES, byCase.size / 2)
  const byExecution = new Map<ComparedExecution, Map<number, number>>()

  return ofSide.map(({ call, execution, prefixes, entries }) => {
    const cachedAt = byExecution.get(execution) ?? new Map<number, number>()
    byExecution.set(execution, cachedAt)
    // A document that only some cases share is paid for by the first of them.
    const isOfEarlierCase = (id: number) => casesWith.has(id) && casesWith.get(id)?.first !== execution.case
    const isOfEarlierCall = (id: number) => (cachedAt.get(id) ?? Infinity) <= call.atVendor.sentAt
    const own = prefixes.findLast(({ id }) => isCommon(id) || isOfEarlierCase(id) || isOfEarlierCall(id))
    for (const id of entries) cachedAt.set(id, Math.min(cachedAt.get(id) ?? Infinity, call.atVendor.answeredAt))

    // The shortest has all who left the longer ones, and so the one that paid.
    const lenders = prefixes
      .filter(({ tokens }) => tokens >= (own?.tokens ?? 0) + SMALLEST_CHANGE)
      .map(({ id }) => byEntry.get(id))
      .find((each) => each && (each.areSeveral || each.first !== execution))
    return { call, own, isCommon: own !== undefined && isCommon(own.id), lenders }
  })
}

/** For each entry, the first case that left it, and how many did. */
function casesByEntry(byCase: ReadonlyMap<Case, readonly WithPrefixes[]>): Map<number, { first: Case; count: number }> {
  const found = new Map<number, { first: Case; count: number }>()
  for (const [name, openings] of byCase) {
    for (const id of new Set(openings.flatMap(({ entries }) => entries))) {
      const { first = name, count = 0 } = found.get(id) ?? {}
      found.set(id, { first, count: count + 1 })
    }
  }
  return found
}
