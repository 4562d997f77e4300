import { isDeepStrictEqual } from 'node:util'
import { InputError } from '../basics/error.js'
import type { RawRun, RawTest } from '../model/raw.js'
import type { EarlyStopping, Experiment, Pricing, Run } from '../model/schema.js'
import { addKnown } from '../model/tokens.js'
import { sum } from '../stats/intervals.js'

/** The ids of the runs that were really made. */
export const sourcesOf = ({ id, merged_from }: Run): string[] => (merged_from.length > 0 ? merged_from : [id])

/** Joins runs, such as the shards of one suite or the cases of one experiment. A run that is given twice counts once. */
export function mergeRuns(inputs: readonly RawRun[], id: string): RawRun {
  const parts = distinctRuns(inputs)
  const runs = parts.map(({ run }) => run)
  const [first] = parts
  if (!first) throw new InputError('there is no run to merge')
  if (parts.length === 1) return first

  const tests = new Map<string, RawTest>()
  for (const test of parts.flatMap((part) => part.tests)) {
    const twin = tests.get(test.id)
    tests.set(test.id, twin ? joinTests(twin, test) : test)
  }

  const warnings = parts.flatMap((part) => part.warnings)
  if (runs.some(({ agent, mode }) => agent !== first.run.agent || mode !== first.run.mode)) {
    warnings.push({
      code: 'mixed_runs',
      message: 'The merged runs differ in agent or mode; the first one is shown. To compare such runs, use diff.',
    })
  }

  return {
    run: { ...first.run, id, ...joinedFacts(runs), ...joinedTestCounts(parts) },
    warnings,
    tests: [...tests.values()],
    outside_tests: parts.flatMap((part) => part.outside_tests),
  }
}

function joinedFacts(runs: Run[]) {
  const filtered_by: Run['filtered_by'] = []
  if (lacksShards(runs)) filtered_by.push('shard')
  if (runs.some((run) => run.filtered_by.includes('selection'))) filtered_by.push('selection')
  const times = runs.flatMap((run) => [run.started_at, run.finished_at]).sort()
  const stopped = runs.find(({ status }) => status === 'interrupted')
  const failedFiles = [...new Set(runs.flatMap(({ failed_files = [] }) => failed_files))].sort()
  return {
    started_at: times[0] ?? '',
    finished_at: times.at(-1) ?? '',
    status: stopped?.status ?? 'finished',
    stop_reason: stopped?.stop_reason ?? null,
    filtered: filtered_by.length > 0,
    filtered_by,
    shard: null,
    merged_from: runs.flatMap(sourcesOf).sort(),
    failed_files: failedFiles.length > 0 ? failedFiles : undefined,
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
  const failed = joinedFailures(runs)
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

/** Known only if every run has counted its own. */
function joinedFailures(runs: Run[]): number | undefined {
  const counts = runs.flatMap(({ tests_failed }) => tests_failed ?? [])
  return counts.length === runs.length ? sum(counts) : undefined
}

function lacksShards(runs: Run[]): boolean {
  const shards = runs.filter(({ filtered_by }) => filtered_by.includes('shard')).map(({ shard }) => shard)
  const count = shards[0]?.count
  const present = new Set(shards.flatMap((shard) => (shard && shard.count === count ? shard.index : [])))
  return shards.length > 0 && present.size !== count
}

const joinTests = (a: RawTest, b: RawTest): RawTest => ({
  ...a,
  outcome: a.outcome === 'failed' || b.outcome === 'skipped' ? a.outcome : b.outcome,
  sides: joinSides(a, b),
  experiment: joinExperiments(a.id, a.experiment, b.experiment),
  executions: [...a.executions, ...b.executions],
})

/** The sides that either run has, in the test's own order, since the first is the baseline. */
function joinSides(a: RawTest, b: RawTest): string[] | undefined {
  if (!a.sides || !b.sides) return a.sides ?? b.sides
  const ran = new Set([...a.sides, ...b.sides])
  const orders = [a.experiment?.declared_sides ?? a.sides, b.experiment?.declared_sides ?? b.sides]
  const fullestFirst = orders.sort((first, second) => second.length - first.length)
  return [...new Set([...fullestFirst.flat(), ...ran])].filter((side) => ran.has(side))
}

function joinExperiments(id: string, a?: Experiment, b?: Experiment): Experiment | undefined {
  if (!a || !b) return a ?? b
  const rulesOf = ({ min_pass_rate, min_score, rank_by, margin }: Experiment) => ({
    min_pass_rate,
    min_score,
    rank_by,
    margin,
  })
  if (!isDeepStrictEqual(rulesOf(a), rulesOf(b))) {
    throw new InputError(
      `${id}: the runs differ in minPassRate, minScore, rankBy or margin; merge runs of one version of the test`,
    )
  }
  return {
    ...a,
    planned: a.planned + b.planned,
    early_stopping: joinStopping(a.early_stopping, b.early_stopping),
    declared_sides: a.declared_sides ?? b.declared_sides,
  }
}

function joinStopping(a?: EarlyStopping, b?: EarlyStopping): EarlyStopping | undefined {
  if (!a || !b) return a ?? b
  const notRun = new Map(Object.entries(a.not_run))
  for (const [side, executions] of Object.entries(b.not_run)) notRun.set(side, (notRun.get(side) ?? 0) + executions)
  return {
    looks: Math.max(a.looks, b.looks),
    stopped: [...a.stopped, ...b.stopped],
    not_run: Object.fromEntries(notRun),
  }
}

/** The rates that several runs were saved with. They must agree. */
export function mergePricing(all: readonly (Pricing | null)[]): Pricing | null {
  const saved = all.filter((pricing) => pricing !== null)
  const rates = new Map<string, Pricing['rates'][string]>()
  for (const [model, entry] of saved.flatMap((pricing) => Object.entries(pricing.rates))) {
    if (rates.has(model) && !isDeepStrictEqual(rates.get(model), entry)) {
      throw new InputError(`the runs have different rates for ${model}; name one price file to use for all of them`)
    }
    rates.set(model, entry)
  }
  return saved[0] ? { source: saved[0].source, rates: Object.fromEntries(rates) } : null
}
