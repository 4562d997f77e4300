import { groupBy } from '../../basics/groups.js'
import { recordsOfAll } from '../../domain/raw.js'
import { PriceList } from '../../pricing/price-list.js'
import { mean, sum } from '../../stats/intervals.js'
import { averageOf } from '../per-execution.js'
import { borrowFor, type Loan } from './borrow.js'
import type { History, PastCases, PastExecutions } from './history.js'
import { costOf, type Expected, type Item } from './items.js'
import { rangeOf } from './range.js'
import { type KnownSide, sidesOfPlainTests, sidesOfTest } from './sides.js'
import { cellsOf, type PlannedCell, type PlannedSuite, type PlannedTest } from './suite.js'

export interface Forecast {
  /** Of the calls that would be billed, which leaves out those that are replayed. */
  tokens: number
  cost_usd: number | null
  cost_status: 'complete' | 'partial' | 'unavailable'
  /** Where some cases stand for others that have not run, as in a pilot. */
  range_usd: { low: number; high: number } | null
  /** Those that it covers. */
  tests: number
  /** Sides that have not run, and are forecast from the tokens of others. `test` is `null` for `compare`. */
  borrowed: ({ test: string | null; side: string; cost_usd: number | null } & Pick<Loan, 'from' | 'models'>)[]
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

export function outlookOf(suite: PlannedSuite, history: History): ForecastAndGaps {
  const forecaster = new Forecaster(suite, history)
  const ofTests = suite.tests.flatMap((test) => forecaster.itemsOf(test))
  const unknown = new Set(
    ofTests.filter(({ expected, billed }) => !expected && billed > 0).map(({ test }) => test?.id ?? ''),
  )
  const items = [...ofTests, ...forecaster.sharedItems()]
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
    forecast: isKnown ? forecaster.sumUp(items, unknown.size) : null,
    recordings: suite.mode === 'auto' || suite.mode === 'replay' ? recordings : null,
    without_history: [...unknown],
  }
}

/** A side's samples, its own or borrowed. */
interface Basis {
  samples: PastCases
  overall: Expected | undefined
}

class Forecaster {
  private readonly prices: PriceList
  private readonly sides = new Map<string | null, KnownSide[]>()
  private readonly bases = new Map<KnownSide, Basis>()
  private readonly loans: (Loan & { experiment: string | null; side: string })[] = []

  constructor(
    private readonly suite: PlannedSuite,
    private readonly history: History,
  ) {
    this.prices = new PriceList(suite.prices?.rates, suite.agent)
  }

  itemsOf(test: PlannedTest): Item[] {
    const { suite, history } = this
    const experiment = test.sides && !suite.comparison ? test.id : null
    // A plain test without history gets the mean of the others only if it is known to use a model.
    const isCase =
      experiment !== null ||
      history.modelTests.has(test.id) ||
      this.sidesOf(null).some(({ samples }) => samples.has(test.id))
    return cellsOf(test).map((cell) => {
      const { samples, overall } = this.basisOf(experiment, cell.side)
      const sample = samples.get(experiment === null ? test.id : cell.case)
      const guess = isCase ? overall : undefined
      const expected = sample ? expectedOf(sample) : guess
      return {
        ...cell,
        test,
        experiment,
        expected,
        isGuessed: !sample,
        ...this.counted(test.id, cell, test.repetitions),
      }
    })
  }

  /** The hooks around an `ab` run once, and a file's once for each side of `compare`. */
  sharedItems(): Item[] {
    const { suite, history } = this
    const { agent, comparison } = suite
    const turnsOf = (file: string) =>
      (comparison && suite.tests.find(({ id }) => id.includes(`${file} > `))?.sides) ?? [null]
    const aroundAb = comparison ? [] : suite.tests.filter(({ sides }) => sides)
    const shared = [
      ...aroundAb.map(({ id }) => ({ id, side: null, sample: history.of(id, { agent, side: null }).get(undefined) })),
      ...suite.files.flatMap((id) => turnsOf(id).map((side) => ({ id, side, sample: history.outside(id, agent) }))),
    ]
    return shared.flatMap(({ id, side, sample }) => {
      if (!sample) return []
      const cell = { side, case: undefined }
      return { ...cell, experiment: null, expected: expectedOf(sample), isGuessed: false, ...this.counted(id, cell, 1) }
    })
  }

  sumUp(items: readonly Item[], unknownTests: number): Forecast {
    const billed = items.filter((item) => item.billed > 0 && item.expected)
    const total = (figure: 'tokens' | 'calls') =>
      sum(billed.map((item) => item.billed * (item.expected?.[figure] ?? 0)))
    const usd = costOf(billed)
    const loans = this.loans.flatMap((loan) => {
      const own = billed.filter(
        ({ test, experiment, side }) => test && experiment === loan.experiment && side === loan.side,
      )
      return own.length > 0 ? { ...loan, cost_usd: costOf(own) } : []
    })
    const isPartial =
      unknownTests > 0 ||
      billed.some(({ expected }) => expected?.cost_incomplete) ||
      loans.some(({ isModelKnown }) => !isModelKnown)
    const standing = isPartial ? 'partial' : 'complete'
    const { rpm = Infinity, tpm = Infinity } = this.suite.rateLimit
    const minutes = Math.max(total('calls') / rpm, total('tokens') / tpm)
    return {
      tokens: Math.round(total('tokens')),
      cost_usd: usd,
      cost_status: usd === null ? 'unavailable' : standing,
      range_usd: usd === null ? null : rangeOf(usd, items),
      tests: this.suite.tests.length - unknownTests,
      borrowed: loans.map(({ experiment, side, cost_usd, from, models }) => ({
        test: experiment,
        side,
        cost_usd,
        from,
        models,
      })),
      ab_seconds: secondsOf(items),
      paced_seconds: minutes > 0 ? Math.round(minutes * 60) : null,
    }
  }

  private counted(id: string, cell: PlannedCell, executions: number): Pick<Item, 'executions' | 'recorded' | 'billed'> {
    const { mode, comparison, isRecorded } = this.suite
    if (mode === 'live' || mode === 'record') return { executions, recorded: 0, billed: executions }
    const side = comparison?.find(({ name }) => name === cell.side)
    const repetitions = Array.from({ length: executions }, (_, at) => at + 1)
    const recorded = repetitions.filter((each) =>
      isRecorded(id, side ? { ...cell, side: null } : cell, each, side),
    ).length
    return { executions, recorded, billed: mode === 'replay' ? 0 : executions - recorded }
  }

  private sidesOf(experiment: string | null): KnownSide[] {
    const { suite, history } = this
    const sides =
      this.sides.get(experiment) ??
      (experiment === null ? sidesOfPlainTests(suite, history) : sidesOfTest(experiment, suite, history))
    this.sides.set(experiment, sides)
    return sides
  }

  private basisOf(experiment: string | null, name: string | null): Basis {
    const all = this.sidesOf(experiment)
    const side = all.find((each) => each.name === name) as KnownSide
    const known = this.bases.get(side)
    if (known) return known
    const loan = side.samples.size === 0 && name !== null ? borrowFor(side, all, this.prices) : undefined
    if (loan) this.loans.push({ ...loan, experiment, side: name as string })
    const { samples } = loan ?? side
    const basis = { samples, overall: samples.size > 0 ? overallOf(samples) : undefined }
    this.bases.set(side, basis)
    return basis
  }
}

function expectedOf({ sessions, count }: PastExecutions): Expected {
  const calls = recordsOfAll(sessions).filter(({ origin }) => origin !== 'mock').length / count
  return {
    ...averageOf(sessions, count),
    calls,
    sessions,
    duration_ms: mean(sessions.map((each) => each.duration_ms ?? 0)),
  }
}

function overallOf(samples: PastCases): Expected {
  const all = [...samples.values()]
  return expectedOf({ sessions: all.flatMap(({ sessions }) => sessions), count: sum(all.map(({ count }) => count)) })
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
