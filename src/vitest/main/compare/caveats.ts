import { groupBy } from '../../../basics/groups.js'
import { plural } from '../../../basics/numbers.js'
import { type RawRecord, recordsOfAll } from '../../../domain/raw.js'
import type { Warning } from '../../../domain/schema.js'
import type { SuiteSide } from '../../../domain/suite-sides.js'
import { rejectedModelIn } from '../../../evidence/rejected-model.js'
import { requestsOf } from '../../../evidence/same-requests.js'
import { OutlineReader } from '../../../prompts/outline-reader.js'
import { followersOfCases, resultsWithoutCalls } from './entangled.js'
import type { Suite } from './suite.js'

/** Ways in which a comparison that was made may mislead. */
export function caveatsOf(sides: readonly SuiteSide[], suite: Suite, runFolder: string): Warning[] {
  return [
    ...sameRequests(sides, suite, new OutlineReader(runFolder)),
    ...chosenRecordings(sides, suite),
    ...withoutCalls(suite),
    ...uncheckedAnswers(suite),
    ...sharedAnswers(suite),
    ...(suite.unhandledErrors.length > 0 ? [unhandled(suite.unhandledErrors.length)] : []),
  ]
}

function sameRequests([baseline, ...rest]: readonly SuiteSide[], suite: Suite, outlines: OutlineReader): Warning[] {
  // Sides with the same swaps differ only in what the tests make of a variable.
  const others = rest.filter(({ swaps }) => JSON.stringify(swaps) === JSON.stringify(baseline?.swaps))
  if (!baseline || others.length === 0) return []
  const requestsByCase = (wanted: SuiteSide) => {
    const tests = suite.countedTurns.flatMap(({ side, tests }) => (side.name === wanted.name ? tests : []))
    const requests = new Map<string, string | undefined>()
    for (const [name, runs] of groupBy(tests, ({ name }) => name)) {
      const executions = runs.flatMap(({ test }) => test.executions)
      const records = recordsOfAll(executions)
      const rejection = executions.map(rejectedModelIn).find(Boolean)
      if (records.length > 0) requests.set(name, requestsOf(records, outlines))
      else if (rejection) requests.set(name, rejection)
    }
    return requests
  }
  const original = requestsByCase(baseline)
  const copies = others.filter((other) => {
    const shared = [...requestsByCase(other)].filter(([name]) => original.has(name))
    return shared.length > 0 && shared.every(([name, requests]) => requests && requests === original.get(name))
  })
  return copies.map((side) => ({
    code: 'same_requests',
    message: `"${side.name}" sent the very same requests as "${baseline.name}". Check that the tests read what differs. A config file or a global setup runs only once, and sees no side.`,
  }))
}

/** People record a test again until it passes, so a suite's recordings can be its model's best answers. */
function chosenRecordings([baseline]: readonly SuiteSide[], { countedTurns }: Suite): Warning[] {
  const results = countedTurns.flatMap(({ side, tests }) =>
    tests.flatMap(({ test, usedModel }) => (usedModel ? { side: side.name, test } : [])),
  )
  const failing = new Set(results.filter(({ test }) => test.outcome === 'failed').map(({ side }) => side))
  if (!baseline || failing.size === 0 || failing.has(baseline.name)) return []
  const calls = results.flatMap(({ side, test }) => (side === baseline.name ? recordsOfAll(test.executions) : []))
  if (!calls.some(({ origin }) => origin === 'replay')) return []
  const message = `"${baseline.name}" was replayed, and failed no test. If you record a test again when it fails, or retry it, its recordings are its best answers, and other sides look worse than they are. Compare with --mode live before you turn a side down.`
  return [{ code: 'chosen_recordings', message }]
}

function withoutCalls({ files }: Suite): Warning[] {
  const results = files.flatMap((file) => resultsWithoutCalls(file, () => 'any'))
  const passes = results.filter(({ test }) => test.test.outcome === 'passed')
  return [...groupBy(passes, ({ side }) => side)].map(([side, own]) => ({
    code: 'results_without_calls',
    message: `"${side}" passed ${plural(own.length, 'test')} without the call that another side made, such as "${own[0].test.name}". If your code keeps answers in a cache on disk or in a server, the sides have read each other's. Empty it, and turn it off for compare.`,
  }))
}

function uncheckedAnswers({ files }: Suite): Warning[] {
  const names = files.flatMap(followersOfCases)
  if (names.length === 0) return []
  const message = `${plural(names.length, 'test')} without a model came after one that asks a model and expects nothing, such as "${names[0]}". Such a test counts for no side, so if it checks that answer, a side can look better than it is. Check each answer in the test that asks for it, or put the two in one describe.`
  return [{ code: 'unchecked_answers', message }]
}

/** A call without output, such as an embedding, gives no answer to check. */
function sharedAnswers({ files }: Suite): Warning[] {
  const isAnswer = ({ origin, tokens }: RawRecord) => origin !== 'mock' && Boolean(tokens.output)
  const asking = files.filter(({ turns }) =>
    recordsOfAll(turns.flatMap(({ facts }) => facts.outside ?? [])).some(isAnswer),
  )
  if (!asking[0]) return []
  const message = `${plural(asking.length, 'file')} asked a model outside tests, such as ${asking[0].path}. Such a call is not swapped and is in no side's cost, and a test that only checks its answer counts for no side. To compare it, move it from beforeAll or a shared fixture into the test or beforeEach.`
  return [{ code: 'shared_answers', message }]
}

export const SEARCH_REMEDY =
  'Check each answer in the test that asks for it, and mend or skip a test that always fails.'

export const searchGivenUp = (test: string): Warning => ({
  code: 'search_given_up',
  message: `No side was stopped early, since "${test}" may check what other tests asked for, and a search runs only a few tests at a time. ${SEARCH_REMEDY}`,
})

const unhandled = (count: number): Warning => ({
  code: 'unhandled_errors',
  message: `Vitest caught ${plural(count, 'error')} that no test handled. They would fail a plain run. Where only some sides had them, those sides' passes in that file are left out.`,
})
