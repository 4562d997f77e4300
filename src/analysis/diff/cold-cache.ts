import { groupBy } from '../../basics/groups.js'
import type { Rates, UsageRecord } from '../../domain/schema.js'
import type { PriceList } from '../../pricing/price-list.js'
import { sum } from '../../stats/intervals.js'
import type { WeightedCall } from './calls.js'
import {
  HIT_SHARE,
  isStart,
  leftUnread,
  mayAllBeCold,
  type RunName,
  readableBy,
  readBy,
  warmestOf,
} from './readable.js'
import { type MeasuredRow, type Runs, usageOf } from './usage.js'

// A test that happens to start with a cold cache costs more, by luck, so such misses are priced as hits.
// Misses that the test's own requests cause are real growth, and stay.

/** The calls in one slot of one row, where they miss more of what they could read than those of the other run. */
interface ColdCalls {
  calls: WeightedCall[]
  readable(call: WeightedCall): number
  /** The tokens that they did not read, per execution. */
  unread: number
  /** The model and the size of what the other run read, which is all that evidence tells of a prefix. */
  prefix: string
  /** The calls that began a conversation without that prefix. */
  coldStarts: WeightedCall[]
}

const prefixOf = (call: WeightedCall): string => `${readBy(call)} ${call.record.model}`

/** Sets `warmed` in the rows of one run: what they would have used with a cache as warm as the other run's. */
export function warmUp(
  pairs: readonly Runs<MeasuredRow>[],
  run: RunName,
  prices: PriceList,
  rates: Record<string, Rates>,
): void {
  const colder = pairs
    .map((pair) => ({ own: pair[run], slots: colderSlots(pair, run) }))
    .filter(({ slots }) => slots.length > 0)
  if (colder.length === 0) return
  const stillRead = new Set(pairs.flatMap((pair) => pair[run].usage.calls.filter(isStart).map(prefixOf)))
  // A prefix is cold once. If every call that starts with it misses, it is no longer being cached.
  const neverRead = new Set<string>()
  for (const [prefix, slots] of groupBy(
    colder.flatMap(({ slots }) => slots),
    ({ prefix }) => prefix,
  )) {
    const misses = slots.flatMap(({ coldStarts }) => coldStarts)
    if (misses.length > 1 && !stillRead.has(prefix) && !mayAllBeCold(misses, run)) neverRead.add(prefix)
  }
  const neverWarms = ({ calls, prefix, coldStarts }: ColdCalls) =>
    coldStarts.length === calls.length && neverRead.has(prefix)

  for (const { own, slots } of colder) {
    if (slots.some((slot) => neverWarms(slot) || slot.calls.some(isBroken))) continue
    const replaced = new Map<WeightedCall, WeightedCall>()
    for (const slot of slots) {
      for (const call of slot.calls.toSorted((a, b) => readBy(a) - readBy(b))) {
        const counter = coldCounter(call.record, rates)
        const moved = Math.min(
          slot.unread / call.weight,
          slot.readable(call) - readBy(call),
          call.record.tokens[counter] ?? 0,
        )
        if (moved < 1) continue
        slot.unread -= moved * call.weight
        replaced.set(call, { ...call, record: asRead(call.record, counter, moved, prices) })
      }
    }
    const calls = own.usage.calls.map((call) => replaced.get(call) ?? call)
    if (replaced.size > 0) own.warmed = usageOf([own.row], calls)
  }
}

function colderSlots(pair: Runs<MeasuredRow>, run: RunName): ColdCalls[] {
  const otherRun = run === 'before' ? 'after' : 'before'
  const [own, other] = [pair[run].usage.calls, pair[otherRun].usage.calls]
  if (!other.some(readBy)) return []
  const others = bySlot(other)
  return [...bySlot(own)].flatMap(([name, calls]) => {
    const theirs = others.get(name) ?? []
    const readLess = perExecution(theirs, readBy) - perExecution(calls, readBy)
    if (readLess < 1) return []
    const readable = readableBy(calls, theirs, run)
    const colderBy = shareMissed(calls, readable) - shareMissed(theirs, readableBy(theirs, calls, otherRun))
    const unread = Math.min(readLess, colderBy * perExecution(calls, readable))
    const warmest = warmestOf(theirs)
    const coldStarts = calls.filter((call) => isStart(call) && readBy(call) < readBy(warmest) * HIT_SHARE)
    // With nothing to read it is kept all the same, since it shows that the prefix is no longer cached.
    return unread >= 1 || coldStarts.length > 0
      ? { calls, readable, unread, prefix: prefixOf(warmest), coldStarts }
      : []
  })
}

const perExecution = (calls: WeightedCall[], tokensOf: (call: WeightedCall) => number): number =>
  sum(calls.map((call) => call.weight * tokensOf(call)))

const shareMissed = (calls: WeightedCall[], readable: (call: WeightedCall) => number): number =>
  1 - perExecution(calls, readBy) / (perExecution(calls, readable) || 1)

/** A slot holds the calls that match across executions, such as the second call of a child to one model. */
const bySlot = (calls: WeightedCall[]) => groupBy(calls, ({ path, record, turn }) => `${path} ${record.model} ${turn}`)

/** The request itself prevented a hit, or a call failed to read what the one before it had just left. */
function isBroken(call: WeightedCall): boolean {
  const { record } = call
  if (record.cache_break) return record.cache_break.kind !== 'expired'
  // `auto` may have recorded it long after the call before it, and its outline shows that the request is not to blame.
  if (record.origin === 'replay' && record.prompt_parts) return false
  return leftUnread(call) !== undefined
}

/** Where a vendor caches only on request, a cold call writes. One that pays plain input has stopped asking. */
function coldCounter(
  { api = '', priced_as, tokens }: UsageRecord,
  rates: Record<string, Rates>,
): 'cache_write' | 'input' {
  if (tokens.cache_write) return 'cache_write'
  const chargesWrites = tokens.cache_write !== null && rates[priced_as ?? '']?.cache_write !== undefined
  return chargesWrites || /^(?:anthropic|bedrock)/.test(api) ? 'cache_write' : 'input'
}

function asRead(record: UsageRecord, counter: 'cache_write' | 'input', moved: number, prices: PriceList): UsageRecord {
  const { [counter]: cold, cache_read } = record.tokens
  const tokens = { ...record.tokens, [counter]: (cold ?? 0) - moved, cache_read: (cache_read ?? 0) + moved }
  const facts = { ...record, tokens, cache_write_1h: Math.min(record.cache_write_1h ?? 0, tokens.cache_write ?? 0) }
  return { ...facts, ...prices.estimate(facts) }
}
