import type { ReplayContext } from './context.js'
import { type Exchange, isCutOff, isGood, isWorthPlaying, type RecordedExecution } from './recording-schema.js'
import { Matcher } from './requests/matcher.js'
import { routeOf } from './requests/recorded-request.js'
import type { Spooled } from './spool.js'

// What an execution's new exchanges do to the recording that it had.

export interface RecordedAttempt {
  calls: Spooled[]
  /** Why it was stopped before its verdict, if it was. */
  cutShort: string | undefined
  passed: boolean
  /** It failed by an error that was no assertion. */
  threw: boolean
  /** A filter left out some of its code. */
  partial: boolean
}

/** Those that can be played: with an answer, or with what happened in place of one. */
export function newExchanges(calls: readonly Spooled[]): Exchange[] {
  return calls.flatMap(({ exchange }) => (exchange?.response || exchange?.timed_out || exchange?.broke ? exchange : []))
}

/** In `auto`: the played and the new exchanges, in their order. `undefined` if the only new ones repeat recorded errors. */
export function extended(
  old: RecordedExecution | undefined,
  attempt: RecordedAttempt,
  context: ReplayContext,
): Exchange[] | undefined {
  const before = old?.exchanges ?? []
  const errors = new Matcher(
    before.filter((exchange) => !isGood(exchange) && !isCutOff(exchange)),
    context,
  )
  const fresh = newExchanges(attempt.calls)
  if (!fresh.some((exchange) => isGood(exchange) || errors.sameAs(exchange).length === 0)) return undefined

  const used = attempt.calls.flatMap((call) => before[call.played ?? -1] ?? newExchanges([call]))
  const ofWholeRun = before.filter(
    (exchange) => !exchange.provisional && isGood(exchange) && isWorthPlaying(exchange, old),
  )
  const endedEarly = attempt.threw && used.length < ofWholeRun.length
  const troubled = unresolved(attempt.calls, context).some((exchange) => setbackOf(exchange) !== ABANDONED)
  const isWhole = !(attempt.cutShort || attempt.partial || endedEarly || troubled || attempt.calls.some(isUnderWay))
  if (isWhole) return used.map(({ provisional: _, ...exchange }) => exchange)

  // What it did not ask for may be needed again: after an outage, or by the hooks that a filter left out.
  const [isUsed, isNew] = [new Set(used), new Set(fresh)]
  const marked = used.map((exchange) =>
    isNew.has(exchange) && !attempt.partial ? { ...exchange, provisional: true } : exchange,
  )
  return [...marked, ...ofWholeRun.filter((exchange) => !isUsed.has(exchange))]
}

/** In `auto`, after a run that passed on recordings alone: the exchanges without the answers that it did not ask for. */
export function withoutUnplayed(old: RecordedExecution, calls: readonly Spooled[]): Exchange[] {
  const played = new Set(calls.map((call) => call.played))
  return old.exchanges
    .filter((exchange, index) => played.has(index) || !isWorthPlaying(exchange, old))
    .map(({ provisional: _, ...exchange }) => exchange)
}

/** In `record`: why the old recording is the better one, if it is. */
export function reasonToKeep(
  old: RecordedExecution,
  attempt: RecordedAttempt,
  context: ReplayContext,
): string | undefined {
  const good = old.exchanges.filter(isGood)
  if (good.length === 0) return undefined
  const isShorter = newExchanges(attempt.calls).filter(isGood).length < good.length
  const setback = newSetback(old, attempt, isShorter, context)
  if (setback) return setback
  if (attempt.cutShort && (!old.cut_short || isShorter)) return attempt.cutShort
  if (attempt.threw && isShorter) return 'an error ended the new one early'
  const routes = new Set(good.map(({ request }) => routeOf(request)))
  return attempt.calls.some((call) => isUnderWay(call) && routes.has(call.route ?? ''))
    ? 'a call got no answer'
    : undefined
}

function newSetback(
  old: RecordedExecution,
  attempt: RecordedAttempt,
  isShorter: boolean,
  context: ReplayContext,
): string | undefined {
  const setbacks = unresolved(attempt.calls, context)
  if (setbacks.length === 0) return undefined
  // A test may provoke an error, or leave a stream, on purpose. Then the old recording has the same.
  const expected = old.exchanges.map(setbackOf)
  const answered = new Matcher(
    old.exchanges.filter((exchange) => !setbackOf(exchange)),
    context,
  )
  for (const exchange of setbacks) {
    const setback = setbackOf(exchange)
    if (answered.sameAs(exchange).length > 0) return setback
    if (setback === ABANDONED || (setback === BROKEN && !isShorter)) continue
    if (!expected.includes(setback)) return setback
    expected.splice(expected.indexOf(setback), 1)
  }
  return undefined
}

/** In `record`, for hooks of which only some ran: the new exchanges, and the old ones that were not asked again. */
export function withUnasked(old: RecordedExecution, fresh: Exchange[], context: ReplayContext): Exchange[] {
  const matcher = new Matcher(old.exchanges, context)
  const replaced = new Set<number | undefined>()
  for (const exchange of fresh) {
    const same = matcher.sameAs(exchange).filter((index) => !replaced.has(index))
    const ofSuite = (suite: string | undefined) => same.find((index) => old.exchanges[index]?.suite === suite)
    replaced.add(ofSuite(exchange.suite) ?? ofSuite(undefined))
  }
  return [...fresh, ...old.exchanges.filter((_, index) => !replaced.has(index))]
}

const BROKEN = 'a call broke off'
const ABANDONED = 'an answer was not read to its end'

export const isUnderWay = ({ endedAt, played }: Spooled): boolean => endedAt === undefined && played === undefined

function setbackOf({ response }: Exchange): string | undefined {
  if (!response) return BROKEN
  if (response.status >= 400) return `the vendor answered ${response.status}`
  if (response.failed) return 'the vendor reported an error'
  return response.abandoned ? ABANDONED : undefined
}

/** The setbacks that no later retry of the same request made good. */
export function unresolved(calls: readonly Spooled[], context: ReplayContext): Exchange[] {
  const ended = calls.flatMap((call) => (call.exchange && !isUnderWay(call) ? call.exchange : []))
  if (!ended.some(setbackOf)) return []
  const matcher = new Matcher(ended, context)
  const retried = (exchange: Exchange, index: number) =>
    matcher.sameAs(exchange).some((other) => other > index && !setbackOf(ended[other] ?? exchange))
  return ended.filter((exchange, index) => setbackOf(exchange) && !retried(exchange, index))
}
