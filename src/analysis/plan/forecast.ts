import { groupBy } from '../../basics/groups.js'
import { fileOfId } from '../../domain/raw.js'
import { PriceList } from '../../pricing/price-list.js'
import { mean, sum } from '../../stats/intervals.js'
import { type Average, averageOf, type PastExecutions, together } from './average.js'
import { borrowFor, type Loan } from './borrow.js'
import { mayBeRead, payColdStarts, withColdStarts } from './cold-starts.js'
import type { History, PastCases } from './history.js'
import { costOf, type Item } from './items.js'
import { NOTABLE, rangeOf } from './range.js'
import { type KnownSide, sidesOfPlainTests, sidesOfTest } from './sides.js'
import { cellsOf, type PlannedCell, type PlannedSuite } from './suite.js'

export interface Forecast {
  /** Of the calls that would be billed, which leaves out those that are replayed. */
  tokens: number
  cost_usd: number | null
  cost_status: 'complete' | 'partial' | 'unavailable'
  /** Where some executions stand for others that have not run, as in a pilot. */
  range_usd: { low: number; high: number } | null
  /** How many tests it covers. */
  tests: number
  /** How many of the executions rest on ones that crashed, timed out or were stopped, and may use more. */
  from_cut_short: number
  /** Files of which no test has run, so that other files' tests stand for theirs. */
  unsampled_files: string[]
  /** Files whose hooks are scaled from a run that may have had them in other projects. */
  hooks_of_other_projects: string[]
  /** Sides that have not run, and are forecast from the tokens of others. `test` is `null` for `compare`. */
  borrowed: ({ test: string | null; side: string; cost_usd: number | null } & Pick<
    Loan,
    'from' | 'models' | 'unpriced'
  >)[]
  /** How long the `ab` tests take at their concurrency. `null` unless each has live history. */
  ab_seconds: number | null
  /** The least time that the run's own `rpm` and `tpm` allow. */
  paced_seconds: number | null
}

export interface ForecastAndGaps {
  forecast: Forecast | null
  /** With `auto` and `replay`: the executions that have a recording, and those that use a model and have none. */
  recordings: { recorded: number; new: number } | null
  without_history: string[]
}

export function forecastOf(suite: PlannedSuite, history: History): ForecastAndGaps {
  const prices = new PriceList(suite.prices?.rates, suite.agent)
  const ofTests = itemsOfTests(suite, history, prices)
  payColdStarts(ofTests)
  const unknown = idsOf(ofTests.filter(({ expected, billed }) => !expected && billed > 0))
  for (const id of usingNoModel(ofTests, suite, history)) unknown.delete(id)
  const items = [...ofTests, ...itemsOfHooks(suite, history)]
  const usesModel = ({ expected, experiment, recorded }: Item) => expected || experiment !== null || recorded > 0
  const recordings = {
    recorded: sum(ofTests.map(({ recorded }) => recorded)),
    new: sum(ofTests.filter(usesModel).map(({ executions, recorded }) => executions - recorded)),
  }
  const isKnown =
    suite.mode === 'replay' ||
    items.some(({ expected }) => expected) ||
    (recordings.recorded > 0 && recordings.new === 0)
  return {
    forecast: isKnown ? sumUp(items, unknown.size, suite, history, prices) : null,
    recordings: suite.mode === 'auto' || suite.mode === 'replay' ? recordings : null,
    without_history: [...unknown],
  }
}

const idsOf = (items: readonly Item[]): Set<string> => new Set(items.map(({ test }) => test?.id ?? ''))

/**
 * The tests that passed without a model in an earlier run. Evidence has one digest for all such tests of a file, so
 * after a test is added or renamed, none of that file's is known.
 */
function usingNoModel(items: readonly Item[], { agent, comparison = [] }: PlannedSuite, history: History): string[] {
  // A swap acts only on calls, but a variable or an agent can make a test call.
  if (comparison.some(({ env, agent }) => Object.keys(env).length > 0 || agent !== undefined)) return []
  const byFile = groupBy(idsOf(items.filter(({ expected }) => !expected)), fileOfId)
  return [...byFile.values()].filter((ids) => history.usedNoModel(ids, agent)).flat()
}

/** A side's samples, its own or borrowed, and their average for the cases that have none. */
interface Basis {
  samples: PastCases
  overall: Average | undefined
  /** Of plain tests, which are more like those of their own file than like others. */
  byFile: Map<string, Average>
  loan: Loan | undefined
}

function basesOf(sides: readonly KnownSide[], prices: PriceList, arePlain = false): Map<string | null, Basis> {
  const basisOf = (side: KnownSide): Basis => {
    const loan = side.samples.size === 0 && side.name !== null ? borrowFor(side, sides, prices) : undefined
    const samples = withColdStarts((loan ?? side).samples)
    const average = (own: [unknown, PastExecutions][]) => averageOf(together(own.map(([, sample]) => sample)))
    const files = arePlain ? groupBy(samples, ([id = '']) => fileOfId(id)) : []
    const byFile = new Map([...files].map(([file, own]) => [file, average(own)]))
    return { samples, overall: samples.size > 0 ? average([...samples]) : undefined, byFile, loan }
  }
  return new Map(sides.map((side) => [side.name, basisOf(side)]))
}

function itemsOfTests(suite: PlannedSuite, history: History, prices: PriceList): Item[] {
  const plainSides = sidesOfPlainTests(suite, history)
  const plainBases = basesOf(plainSides, prices, true)
  return suite.tests.flatMap((test) => {
    const experiment = test.sides && !suite.comparison ? test.id : null
    const bases = experiment === null ? plainBases : basesOf(sidesOfTest(experiment, suite, history), prices)
    // A plain test without history gets the mean of the others only if it is known to use a model.
    const isCase =
      experiment !== null || history.modelTests.has(test.id) || plainSides.some(({ samples }) => samples.has(test.id))
    return cellsOf(test).map((cell) => {
      const { samples, overall, byFile, loan } = bases.get(cell.side) as Basis
      const sample = samples.get(experiment === null ? test.id : cell.case)
      const ofFile = byFile.get(fileOfId(test.id))
      const guess = isCase ? (ofFile ?? overall) : undefined
      const isFromOtherFiles = experiment === null && !ofFile
      const expected = sample ? averageOf(sample) : guess
      const counts = counted(suite, test.id, cell, test.repetitions)
      return { ...cell, test, experiment, expected, loan, isGuessed: !sample, isFromOtherFiles, ...counts }
    })
  })
}

/** The hooks around an `ab` run once, and a file's once for each side of `compare`. */
function itemsOfHooks(suite: PlannedSuite, history: History): Item[] {
  const { agent, comparison, tests, files } = suite
  const turnsOf = (file: string) => (comparison && tests.find(({ id }) => id.includes(`${file} > `))?.sides) ?? [null]
  const abTests = comparison ? [] : tests.filter(({ sides }) => sides)
  const hooks = [
    ...abTests.map(({ id }) => ({ id, side: null, sample: history.ofAbTest(id, agent).get(null)?.get(undefined) })),
    ...files.flatMap((id) => turnsOf(id).map((side) => ({ id, side, sample: history.outside(id, agent) }))),
  ]
  return hooks.flatMap(({ id, side, sample }) => {
    if (!sample) return []
    const cell = { side, case: undefined }
    return { ...cell, experiment: null, expected: averageOf(sample), isGuessed: false, ...counted(suite, id, cell, 1) }
  })
}

function counted({ mode, comparison, isRecorded }: PlannedSuite, id: string, cell: PlannedCell, executions: number) {
  if (mode === 'live' || mode === 'record') return { executions, recorded: 0, billed: executions }
  const side = comparison?.find(({ name }) => name === cell.side)
  const repetitions = Array.from({ length: executions }, (_, at) => at + 1)
  const recorded = repetitions.filter((each) =>
    isRecorded(id, side ? { ...cell, side: null } : cell, each, side),
  ).length
  return { executions, recorded, billed: mode === 'replay' ? 0 : executions - recorded }
}

function sumUp(
  items: readonly Item[],
  unknownTests: number,
  suite: PlannedSuite,
  history: History,
  prices: PriceList,
): Forecast {
  const { mode, agent, files, tests, errors, inDoubt, rateLimit } = suite
  const billed = items.filter((item) => item.billed > 0 && item.expected)
  const total = (figure: 'tokens' | 'calls') => sum(billed.map((item) => item.billed * (item.expected?.[figure] ?? 0)))
  const usd = costOf(billed)
  const borrowed = [...groupBy(billed, ({ loan }) => loan)].flatMap(([loan, own]) => {
    const [{ experiment: test, side }] = own
    return loan && side !== null
      ? { test, side, cost_usd: costOf(own), from: loan.from, models: loan.models, unpriced: loan.unpriced }
      : []
  })
  const isInDoubt = ({ expected, loan }: Item) => !expected?.isCostComplete || loan?.isSure === false
  const unsampled_files = [
    ...new Set([...idsOf(billed.filter(({ isFromOtherFiles }) => isFromOtherFiles))].map(fileOfId)),
  ]
  const hooks_of_other_projects = files.filter(
    (file) => mode !== 'replay' && history.outside(file, agent)?.isFromOtherProjects,
  )
  const lacksTests =
    unknownTests > 0 || [unsampled_files, hooks_of_other_projects, errors, inDoubt].some(({ length }) => length > 0)
  const unsure = mayBeRead(billed, prices)
  const range_usd = usd === null ? null : rangeOf(usd, unsure, items)
  const lacksRange = !range_usd && unsure > NOTABLE * (usd ?? 0)
  const standing = lacksTests || lacksRange || billed.some(isInDoubt) ? 'partial' : 'complete'
  const { rpm = Infinity, tpm = Infinity } = rateLimit
  const minutes = Math.max(total('calls') / rpm, total('tokens') / tpm)
  return {
    tokens: Math.round(total('tokens')),
    cost_usd: usd,
    cost_status: usd === null ? 'unavailable' : standing,
    range_usd,
    tests: tests.length - unknownTests,
    from_cut_short: sum(billed.map((item) => (item.expected?.wasCutShort ? item.billed : 0))),
    unsampled_files,
    hooks_of_other_projects,
    borrowed,
    ab_seconds: secondsOf(items),
    paced_seconds: minutes > 0 ? Math.round(minutes * 60) : null,
  }
}

function secondsOf(items: readonly Item[]): number | null {
  const tests = groupBy(
    items.filter(({ experiment }) => experiment !== null),
    ({ test }) => test,
  )
  let ms = 0
  for (const [test, own] of tests) {
    const live = own.filter(({ billed }) => billed > 0)
    if (live.some(({ expected }) => !expected || expected.replayed)) return null
    if (live.length === 0) continue
    const meanMs = mean(live.map(({ expected }) => expected?.duration_ms ?? 0))
    ms += meanMs * Math.ceil(sum(live.map(({ billed }) => billed)) / (test?.concurrency ?? 1))
  }
  return ms > 0 ? Math.round(ms) / 1000 : null
}
