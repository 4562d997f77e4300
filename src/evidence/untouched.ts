import { groupBy } from '../basics/groups.js'
import { type RawExecution, type RawRecord, type RawSession, recordsOf } from '../domain/raw.js'
import { type Swap, swappedModel } from '../domain/suite-sides.js'
import type { OutlineReader } from '../prompts/outline-reader.js'
import { ownRejections } from './rejected-model.js'
import { requestsOf } from './same-requests.js'
import type { NotedTurn, TurnTest } from './turn-tests.js'

// A test that asks only for other models runs alike on every side. As a case it would be a tie, and enough ties would
// prove a model that failed every test that it was given.

/** A call that a swap could apply to: one that a test made outside its judges. */
export interface SwappableCall {
  record: RawRecord
  /** The names of the child sessions around it, the innermost first. */
  children: string[]
}

export const swappableCalls = (session: RawSession, children: string[] = []): SwappableCall[] => [
  ...session.records.map((record) => ({ record, children })),
  ...session.children.flatMap((child) =>
    child.role === 'judge' ? [] : swappableCalls(child, [child.name, ...children]),
  ),
]

export const askedFor = ({ record }: SwappableCall): string => record.swapped_from ?? record.requested_model ?? ''

/** Whether it asked for a model that some side swaps, or may have done so unseen. */
export function mayMeetSwap(execution: RawExecution, swaps: readonly Swap[]): boolean {
  const meetsSwap = (call: SwappableCall) =>
    call.record.usage_gap === 'unmetered' || swappedModel(swaps, askedFor(call), call.children) !== undefined
  const isInSwap = (model = '') => swaps.some(({ from, to }) => model === to || from.endsWith(model))
  return (
    execution.attribution_doubt === true ||
    swappableCalls(execution).some(meetsSwap) ||
    ownRejections(execution).some(({ model }) => isInSwap(model))
  )
}

/** The tests with calls that no swap met, on any side. One that may rest on an earlier test's answer is not among them. */
export function untouchedTests(
  turns: readonly NotedTurn[],
  swaps: readonly Swap[],
  outlines: OutlineReader,
): Set<string> {
  const isTouched = ({ test }: TurnTest) => test.executions.some((each) => mayMeetSwap(each, swaps))
  const followers = new Set(
    turns.flatMap(({ tests }) => {
      const first = tests.findIndex(isTouched)
      return first < 0 ? [] : tests.slice(first + 1).map(({ name }) => name)
    }),
  )
  const courseOf = ({ test }: TurnTest) => {
    const opening = requestsOf(test.executions.flatMap((each) => recordsOf(each)).slice(0, 1), outlines)
    return opening && `${test.outcome} ${opening}`
  }
  const ranAlike = (runs: TurnTest[]) => runs.map(courseOf).every((course, _, [first]) => course && course === first)
  const byName = groupBy(
    turns.flatMap(({ tests }) => tests),
    ({ name }) => name,
  )
  const untouched = [...byName].filter(
    ([name, runs]) =>
      runs.every(({ usedModel }) => usedModel) && !runs.some(isTouched) && (!followers.has(name) || ranAlike(runs)),
  )
  return new Set(untouched.map(([name]) => name))
}
