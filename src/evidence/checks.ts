import { digest } from '../basics/hash.js'
import type { RawTest } from '../domain/raw.js'
import type { NotedTurn } from './turn-tests.js'

// A test that uses no model runs once, unless it may read an earlier test's answer: it follows that test in a
// `describe`, or it failed after it. `compare` runs such a check on every side.

/** Why a pass is not enough to go by: a later check did not end, or failed. */
export type Doubt = 'unfinished' | 'unchecked'

interface WeighedChecks {
  cases: Set<string>
  doubts: Map<RawTest, Doubt>
  /** For a test that asks, a digest of the names of its checks that failed on every side that ran. */
  failedAlike: Map<RawTest, string>
}

/** Tests in a row that use a model, and the checks that come next. */
interface Stretch {
  asks: string[]
  checks: string[]
}

/** The id of the test's `describe` or, without one, of its file. */
export const groupOf = (name: string): string => name.slice(0, name.lastIndexOf(' > '))

function isInDescribeOf(name: string, other: string): boolean {
  const group = groupOf(other)
  return group.includes(' > ') && name.startsWith(`${group} > `)
}

/** `names` are the tests of one file in their order, and `asking` the tests that use a model. */
export function stretchesOf(
  names: readonly string[],
  asking: ReadonlySet<string>,
  failed: ReadonlySet<string>,
): Stretch[] {
  const stretches: Stretch[] = []
  let latestAsk = ''
  for (const name of names) {
    const last = stretches.at(-1)
    if (asking.has(name)) {
      latestAsk = name
      if (last?.checks.length === 0) last.asks.push(name)
      else stretches.push({ asks: [name], checks: [] })
    } else if (failed.has(name) || isInDescribeOf(name, latestAsk) || isInDescribeOf(latestAsk, name)) {
      last?.checks.push(name)
    }
  }
  return stretches
}

/** The tests that ended so in some turn. */
export function testsThat(outcome: RawTest['outcome'], turns: readonly NotedTurn[]): Set<string> {
  const ended = turns.flatMap(({ tests }) => tests).filter(({ test }) => hasEnded(test))
  return new Set(ended.filter(({ test }) => test.outcome === outcome).map(({ name }) => name))
}

/**
 * A check that one side passes and another fails is a case. One that ends alike on all sides says nothing of them, and
 * would only add to the confidence.
 */
export function weighChecks(all: readonly NotedTurn[]): WeighedChecks {
  const turns = all.filter(({ facts }) => !facts.turn?.isProbe)
  const results = all.flatMap(({ tests }) => tests)
  const asking = new Set(results.filter(({ usedModel }) => usedModel).map(({ name }) => name))
  // A test that no turn got to may as well be one that uses a model.
  const known = new Set(results.filter(({ test }) => hasEnded(test)).map(({ name }) => name))
  const failed = testsThat('failed', turns)
  const differing = new Set([...testsThat('passed', turns)].filter((name) => failed.has(name)))
  const weighed: WeighedChecks = { cases: new Set(), doubts: new Map(), failedAlike: new Map() }
  if (asking.size === 0) return weighed

  for (const { facts, tests } of turns) {
    const own = new Map(tests.map(({ name, test }) => [name, test]))
    const isUnfinished = (name: string) => known.has(name) && !hasEnded(own.get(name))
    const failedHere = (name: string) => differing.has(name) && own.get(name)?.outcome === 'failed'
    const failedAlike = (name: string) => !differing.has(name) && own.get(name)?.outcome === 'failed'
    const mark = <T>(marks: Map<RawTest, T>, names: string[], value: T) => {
      for (const test of names.flatMap((name) => own.get(name) ?? [])) marks.set(test, value)
    }
    for (const { asks, checks } of stretchesOf(facts.turn?.toRun ?? [], asking, failed)) {
      for (const name of checks) if (differing.has(name)) weighed.cases.add(name)
      if (checks.some(isUnfinished)) mark(weighed.doubts, asks, 'unfinished')
      if (checks.some(failedAlike)) mark(weighed.failedAlike, asks, digest(checks.filter(failedAlike).join('\n')))
      // With fewer checks than answers, one failure may stand for many, as in a test of the overall accuracy.
      if (checks.length < asks.length && checks.some(failedHere)) mark(weighed.doubts, asks, 'unchecked')
    }
  }
  return weighed
}

const hasEnded = (test: RawTest | undefined): boolean =>
  test?.executions.every(({ classification }) => classification !== 'interrupted') ?? false
