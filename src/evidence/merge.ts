import { isDeepStrictEqual } from 'node:util'
import { InputError } from '../basics/error.js'
import { groupBy } from '../basics/groups.js'
import { sortedIfAny } from '../basics/text.js'
import { type RawRun, type RawTest, recordsOfAll } from '../domain/raw.js'
import type { Pricing, Run } from '../domain/schema.js'
import { addKnown } from '../domain/tokens.js'
import { sum } from '../stats/intervals.js'
import { cannotJoin, joinTests } from './merge-tests.js'
import { withChecksWeighed } from './merged-checks.js'
import { withReachAcrossRuns } from './merged-reach.js'

const MIXED_RUNS =
  'The merged runs differ in commit, agent or mode, so the totals are of no one setting. To compare such runs, use diff.'

const MOST_NAMED = 10

/** The ids of the runs that were really made. */
export const sourcesOf = ({ id, merged_from }: Run): string[] => (merged_from.length > 0 ? merged_from : [id])

/** Joins runs, such as the shards of one suite or the cases of one experiment. A run that is given twice counts once. */
export function mergeRuns(inputs: readonly RawRun[], id: string): RawRun {
  const parts = distinctRuns(inputs)
  const runs = parts.map(({ run }) => run)
  const [first] = parts
  if (!first) throw new InputError('there is no run to merge')
  if (parts.length === 1) return first

  const copies = parts.flatMap(({ run, tests }) => tests.map((test) => ({ run, test })))
  const tests = [...groupBy(copies, ({ test }) => test.id).values()].map((same) => {
    if (same[0].test.sides)
      checkOneCommit(
        same[0].test.id,
        same.map(({ run }) => run),
      )
    const joined = same.map(({ test }) => test).reduce(joinTests)
    const hasSidesApart = same.some(({ test }) => test.sides?.length !== joined.sides?.length)
    return hasSidesApart ? withChecksWeighed(withReachAcrossRuns(joined)) : joined
  })

  const warnings = parts.flatMap((part) => part.warnings).filter(({ code }) => code !== 'missing_shards')
  const isMixed = commitsOf(runs).length > 1 || differIn('agent', runs) || differIn('mode', runs)
  if (isMixed) warnings.push({ code: 'mixed_runs', message: MIXED_RUNS })
  const lacking = lackingShards(runs)
  if (lacking.length > 0) {
    const message = `The merge lacks some shards, so its totals are of a part of the suite. Merge the shards' own files again, with ${lacking.join(', ')}.`
    warnings.push({ code: 'missing_shards', message })
  }
  const run = { ...first.run, id, ...joinedFacts(runs), ...joinedTestCounts(parts) }
  if (differIn('agent', runs)) {
    parts.forEach(moveAgentToRecords)
    run.agent = null
  }
  return { run, warnings, tests, outside_tests: parts.flatMap((part) => part.outside_tests) }
}

const commitsOf = (runs: Run[]): string[] => [...new Set(runs.flatMap(({ commit }) => commit ?? []))]

const differIn = (field: 'agent' | 'mode', runs: Run[]): boolean => new Set(runs.map((run) => run[field])).size > 1

/** The sides of two commits may share no more than their names. */
function checkOneCommit(test: string, runs: Run[]): void {
  const [one, other] = commitsOf(runs).map((commit) => commit.slice(0, 7))
  if (other) throw cannotJoin(test, `are of the commits ${one} and ${other}`)
}

/** A record that names no model is priced as its run's agent, and a merge has room for only one. */
function moveAgentToRecords({ run, tests, outside_tests }: RawRun): void {
  const sessions = [...tests.flatMap(({ executions }) => executions), ...outside_tests]
  for (const record of recordsOfAll(sessions)) record.requested_model ??= run.agent
}

function joinedFacts(runs: Run[]) {
  const filtered_by: Run['filtered_by'] = []
  if (lacksShards(runs)) filtered_by.push('shard')
  if (runs.some((run) => run.filtered_by.includes('selection'))) filtered_by.push('selection')
  const times = runs.flatMap((run) => [run.started_at, run.finished_at]).sort()
  const stopped = runs.find(({ status }) => status === 'interrupted')
  const joined = (field: 'failed_files' | 'failed_hooks' | 'failed_without_calls' | 'passed_without_calls') =>
    sortedIfAny(runs.flatMap((run) => run[field] ?? []))
  const added = (field: 'tests_skipped' | 'unhandled_errors') => sum(runs.map((run) => run[field] ?? 0)) || undefined
  return {
    started_at: times[0] ?? '',
    finished_at: times.at(-1) ?? '',
    status: stopped?.status ?? 'finished',
    stop_reason: stopped?.stop_reason ?? null,
    filtered: filtered_by.length > 0,
    filtered_by,
    shard: null,
    merged_from: runs.flatMap(sourcesOf).sort(),
    failed_files: joined('failed_files'),
    failed_hooks: joined('failed_hooks'),
    failed_without_calls: joined('failed_without_calls'),
    passed_without_calls: joined('passed_without_calls'),
    tests_skipped: added('tests_skipped'),
    unhandled_errors: added('unhandled_errors'),
    repeat: runs.find(({ repeat }) => repeat !== undefined)?.repeat,
    fetch_cache_hits: sum(runs.map((run) => run.fetch_cache_hits)),
  } satisfies Partial<Run>
}

/** An experiment that was spread over several runs is one test. */
function joinedTestCounts(parts: RawRun[]): Pick<Run, 'tests_run' | 'tests_failed'> {
  const runs = parts.map(({ run }) => run)
  const counted = parts.filter(({ run }) => run.tests_run !== null).flatMap((part) => part.tests)
  const countedTwice = (isCounted: (test: RawTest) => boolean) => {
    const ids = counted.filter(isCounted).map((test) => test.id)
    return ids.length - new Set(ids).size
  }
  const ran = runs.map((run) => run.tests_run).reduce(addKnown)
  // Known only if every run has counted its own.
  const failures = runs.flatMap(({ tests_failed }) => tests_failed ?? [])
  const failed = failures.length === runs.length ? sum(failures) : undefined
  return {
    tests_run: ran ? ran - countedTwice(({ outcome }) => outcome !== 'skipped') : ran,
    tests_failed: failed ? failed - countedTwice(({ outcome }) => outcome === 'failed') : failed,
  }
}

function distinctRuns(inputs: readonly RawRun[]): RawRun[] {
  const seen = new Set<string>()
  const widestFirst = inputs.toSorted((a, b) => b.run.merged_from.length - a.run.merged_from.length)
  return widestFirst.filter(({ run }) => {
    const sources = sourcesOf(run)
    const repeated = sources.filter((source) => seen.has(source))
    if (repeated.length > 0 && repeated.length < sources.length) {
      throw new InputError(`two merged runs both contain run ${repeated[0]}; merge the original files instead`)
    }
    for (const source of sources) seen.add(source)
    return repeated.length === 0
  })
}

/** A shard of another commit or agent, such as a stale artifact, is no part of the same run. */
function lacksShards(runs: Run[]): boolean {
  const shards = runs.filter(({ filtered_by }) => filtered_by.includes('shard'))
  if (commitsOf(shards).length > 1 || differIn('agent', shards)) return true
  const { count, present } = shardsAmong(shards)
  return shards.length > 0 && present.size !== count
}

/** The first run says how many there are. */
function shardsAmong(runs: Run[]): { count: number | undefined; present: Set<number> } {
  const count = runs[0]?.shard?.count
  return { count, present: new Set(runs.flatMap(({ shard }) => (shard && shard.count === count ? shard.index : []))) }
}

/** The first few, as "3/4". */
function lackingShards(runs: Run[]): string[] {
  // A merge does not keep which shards it holds.
  if (runs.some(({ merged_from }) => merged_from.length > 0)) return []
  const { count = 0, present } = shardsAmong(runs.filter(({ shard }) => shard))
  const lacking: string[] = []
  for (let index = 1; index <= count && lacking.length < MOST_NAMED; index++) {
    if (!present.has(index)) lacking.push(`${index}/${count}`)
  }
  return lacking
}

/** The rates that several runs were saved with. They must agree. */
export function mergePricing(all: readonly (Pricing | null)[]): Pricing | null {
  const saved = all.filter((pricing) => pricing !== null)
  const entries = saved.flatMap(({ rates }) => Object.entries(rates))
  for (const [[, agreed], ...others] of groupBy(entries, ([model]) => model.toLowerCase()).values()) {
    const [model] = others.find(([, rates]) => !isDeepStrictEqual(rates, agreed)) ?? []
    if (model === undefined) continue
    throw new InputError(`the runs have different rates for ${model}; name one price file to use for all of them`)
  }
  return saved[0] ? { ...saved[0], rates: Object.fromEntries(entries) } : null
}
