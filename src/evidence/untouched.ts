import { type Group, groupBy } from '../basics/groups.js'
import { type RawExecution, type RawRecord, type RawSession, recordsOfAll } from '../domain/raw.js'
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
function mayMeetSwap(execution: RawExecution, swaps: readonly Swap[]): boolean {
  const meetsSwap = (call: SwappableCall) =>
    call.record.usage_gap === 'unmetered' || swappedModel(swaps, askedFor(call), call.children) !== undefined
  const isInSwap = (model = '') => swaps.some(({ from, to }) => model === to || from.endsWith(model))
  return (
    execution.attribution_doubt === true ||
    swappableCalls(execution).some(meetsSwap) ||
    ownRejections(execution).some(({ model }) => isInSwap(model))
  )
}

export const isTouched = ({ test }: TurnTest, swaps: readonly Swap[]): boolean =>
  test.executions.some((each) => mayMeetSwap(each, swaps))

/** The tests with calls that no swap met, on any side, but for those that show a sign of reading an earlier answer. */
export function untouchedTests(
  turns: readonly NotedTurn[],
  { baseline, swaps }: { baseline: string | undefined; swaps: readonly Swap[] },
  outlines: OutlineReader,
): Set<string> {
  const all = turns.flatMap(({ tests }) => tests)
  const touched = new Set(all.filter((test) => isTouched(test, swaps)).map(({ name }) => name))
  const followers = followersOf(touched, turns)
  const others = [...groupBy(all, ({ name }) => name)].filter(
    ([name, runs]) => !touched.has(name) && runs.every(({ usedModel }) => usedModel),
  )

  const ofBaseline = turns.flatMap(({ facts, tests }) => (facts.turn?.side === baseline ? tests : []))
  const failedForBaseline = new Set(ofBaseline.filter(hasFailed).map(({ name }) => name))
  // Where such tests also fail for the baseline alone, a failure says nothing of a swap.
  const areFlaky = others.some(([name, runs]) => failedForBaseline.has(name) && !runs.every(hasFailed))

  const untouched = others.filter(([name, runs]) => {
    if (!followers.has(name)) return true
    const brokeUnderSwap = !areFlaky && !failedForBaseline.has(name) && runs.some(hasFailed)
    return !brokeUnderSwap && !mayReadAnswer(runs, outlines)
  })
  return new Set(untouched.map(([name]) => name))
}

const hasFailed = ({ test }: TurnTest): boolean => test.outcome === 'failed'

/** The tests that come after one of these in its file. */
function followersOf(names: ReadonlySet<string>, turns: readonly NotedTurn[]): Set<string> {
  const followers = turns.flatMap(({ facts }) => {
    const declared = Object.values(facts.turn?.cases ?? {})
    const first = declared.findIndex((name) => names.has(name))
    return first < 0 ? [] : declared.slice(first + 1)
  })
  return new Set(followers)
}

/** Its requests differ between sides, and so does its result. A date in the prompt, or a flaky test, gives only one of the two. */
function mayReadAnswer(runs: Group<TurnTest>, outlines: OutlineReader): boolean {
  const gradesOf = ({ test }: TurnTest) =>
    test.executions.map(({ classification, scores }) => ({ classification, scores }))
  // A search may run it on one side only.
  if (runs.length === 1)
    return gradesOf(runs[0]).some(({ classification, scores }) => classification !== 'passed' || scores)
  const results = new Set(
    runs.map((run) => [...new Set(gradesOf(run).map((each) => JSON.stringify(each)))].sort().join()),
  )
  const requests = new Set(runs.map(({ test }) => requestsOf(recordsOfAll(test.executions), outlines)))
  return results.size > 1 && (requests.size > 1 || requests.has(undefined))
}
