import { groupBy } from '../basics/groups.js'
import type { OutlinedCall } from './outlined-call.js'
import { everyPrefix, type Prefix } from './prefixes.js'
import { SMALLEST_MISS } from './prompt-cache.js'

// Who could have left in one prompt cache what each call of an experiment read from it.

/** Fewer cases than this do not show that a prefix is part of every prompt. */
const FEWEST_CASES = 3
/** A head that so many cases share is taken for an agent's instructions, and no document, even if most cases go to other agents. */
const CASES_OF_AN_AGENT = 10

/** Without cases, each repetition is one. */
type Case = string | number

export interface ComparedExecution {
  /** Unique in the run. A plain test has none, and can only leave entries for others. */
  side: string | undefined
  case: Case
  calls: readonly OutlinedCall[]
}

/** An agent's first call in a conversation. Later ones read what the call before them left. */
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
  /** So many of the side's cases have that prefix that in the long run nobody pays to write it. */
  isCommon: boolean
  /** When its side's first call with that prefix was answered. */
  warmFrom: number
  /** Other executions left a longer one. */
  lenders: Lenders | undefined
}

/** Takes the openings that one cache served, in the order that they were sent, and gives them side by side. */
export function readersBySide(served: readonly Opening[]): Reader[][] {
  const openings = served.map((opening) => {
    const prefixes = everyPrefix(opening.call)
    return { ...opening, prefixes, entries: prefixes.filter(({ endsEntry }) => endsEntry).map(({ id }) => id) }
  })
  const lenders = lendersByEntry(openings)
  const ofSides = openings.filter(({ execution }) => execution.side !== undefined)
  return [...groupBy(ofSides, ({ execution }) => execution.side).values()].map((own) => readersOf(own, lenders))
}

function lendersByEntry(openings: readonly WithPrefixes[]): Map<number, Lenders> {
  const byEntry = new Map<number, Lenders>()
  for (const { call, execution, entries } of openings) {
    for (const id of entries) {
      const lenders = byEntry.get(id) ?? { first: execution, areSeveral: false, leastRead: Infinity, wrote: false }
      lenders.areSeveral ||= lenders.first !== execution
      lenders.leastRead = Math.min(lenders.leastRead, call.read)
      lenders.wrote ||= Boolean(call.record.tokens.cache_write)
      byEntry.set(id, lenders)
    }
  }
  return byEntry
}

function readersOf(ofSide: readonly WithPrefixes[], byEntry: ReadonlyMap<number, Lenders>): Reader[] {
  const byCase = groupBy(ofSide, ({ execution }) => execution.case)
  const uses = usesByEntry(ofSide)
  const isCommon = ({ id, isHead }: Prefix) => {
    const cases = uses.get(id)?.cases.size ?? 0
    return (cases >= FEWEST_CASES && cases > byCase.size / 2) || (isHead && cases >= CASES_OF_AN_AGENT)
  }
  const byExecution = new Map<ComparedExecution, Map<number, number>>()

  return ofSide.map(({ call, execution, prefixes, entries }) => {
    const cachedAt = byExecution.get(execution) ?? new Map<number, number>()
    byExecution.set(execution, cachedAt)
    const isOwn = (prefix: Prefix) => {
      const { id, isHead } = prefix
      const first = uses.get(id)?.first.execution ?? execution
      // A document is paid for by the first case that has it, in every repetition. Instructions are paid for once.
      const isPaidFor = isHead ? first !== execution : first.case !== execution.case
      return isCommon(prefix) || isPaidFor || (cachedAt.get(id) ?? Infinity) <= call.atVendor.sentAt
    }
    const own = prefixes.findLast(isOwn)
    for (const id of entries) cachedAt.set(id, Math.min(cachedAt.get(id) ?? Infinity, call.atVendor.answeredAt))

    // The shortest such prefix is taken: whoever left a longer one left it too, so its lenders include the first, who paid.
    const lenders = prefixes
      .filter(({ tokens }) => tokens >= (own?.tokens ?? 0) + SMALLEST_MISS)
      .map(({ id }) => byEntry.get(id))
      .find((each) => each && (each.areSeveral || each.first !== execution))
    const warmFrom = (own && uses.get(own.id)?.first.call.atVendor.answeredAt) ?? 0
    return { call, own, isCommon: own !== undefined && isCommon(own), warmFrom, lenders }
  })
}

/** For each entry, the first opening that left it, and all the cases that did. */
function usesByEntry(openings: readonly WithPrefixes[]): Map<number, { first: Opening; cases: Set<Case> }> {
  const uses = new Map<number, { first: Opening; cases: Set<Case> }>()
  for (const opening of openings) {
    for (const id of opening.entries) {
      const use = uses.get(id) ?? { first: opening, cases: new Set() }
      use.cases.add(opening.execution.case)
      uses.set(id, use)
    }
  }
  return uses
}
