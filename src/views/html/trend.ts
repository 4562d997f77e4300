import { type Expense, expenseOf } from '../../analysis/expense.js'
import { ranToItsEnd } from '../../analysis/repetitions.js'
import { groupBy } from '../../basics/groups.js'
import { dollars, integer, percent, plural } from '../../basics/numbers.js'
import { recordsOfAll, recordsOfRun } from '../../domain/raw.js'
import type { Evidence, Pricing, Session, UsageRecord } from '../../domain/schema.js'
import { tokenSum } from '../../domain/tokens.js'
import { PriceList } from '../../pricing/price-list.js'
import { sum } from '../../stats/intervals.js'
import { runTime } from './run-times.js'

// A run's total falls when its tests crash, are refused or are skipped, which would look like a saving.
// So runs are compared only on the tests that each of them completed.

export type TrendMeasure = 'cost' | 'tokens'

/** One execution's mean use in a test or, in an `ab` test, in one case of one side. */
interface Use {
  /** A test's id. Calls outside tests have none, unless the run has only those: then it is their file. */
  owner: string | undefined
  amount: number
  /** A small part of it is not known. */
  partial: boolean
}

type UsesByKey = Map<string, Use>

export interface TrendRun {
  started_at: string
  expense: Expense
  /** Why the run is not the whole suite, live. */
  gaps: string[]
  /** Runs compare only if these are the same. */
  repeat: number
  agent: string | null
  uses: Record<TrendMeasure, UsesByKey>
  /** The latest run's rates would give some of its calls another cost. */
  hasOldRates: boolean
}

export interface TrendSeries {
  /** For each run, the use of the tests that all runs on the line completed, or why it is off the line. */
  points: ({ value: number } | { reasons: string[] })[]
  tests: number
  partial: boolean
}

export interface Trend {
  /** Oldest first, ending with this run. */
  runs: Pick<TrendRun, 'started_at' | 'expense'>[]
  series: Record<TrendMeasure, TrendSeries>
  /** This run against the one before it, in words. */
  change: string | undefined
}

export function trendGapsOf(evidence: Evidence): string[] {
  const { run, totals } = evidence
  const replays = totals.not_billed !== undefined && recordsOfRun(evidence).some(({ origin }) => origin === 'replay')
  const gaps: string[] = []
  if (replays) gaps.push(totals.calls === 0 ? 'replayed' : 'partly replayed')
  else if (totals.calls === 0) gaps.push('no live call')
  if (run.status === 'interrupted') gaps.push('interrupted')
  if (run.filtered) gaps.push('filtered')
  if (run.failed_files?.length) gaps.push(`${plural(run.failed_files.length, 'file')} did not run`)
  return gaps
}

export function trendRun(evidence: Evidence, latest: Pricing | null = evidence.pricing): TrendRun {
  const { run, pricing } = evidence
  const records = recordsOfRun(evidence)
  return {
    started_at: run.started_at,
    expense: expenseOf(records),
    gaps: trendGapsOf(evidence),
    repeat: run.repeat ?? 1,
    agent: run.agent,
    uses: usesOf(evidence),
    hasOldRates:
      latest !== pricing &&
      differOn(records, new PriceList(pricing?.rates, run.agent), new PriceList(latest?.rates, run.agent)),
  }
}

/** Whether two price lists give any live call different costs. A model that only one of them prices does not count. */
function differOn(records: UsageRecord[], one: PriceList, other: PriceList): boolean {
  return records.some((record) => {
    if (record.origin !== 'live') return false
    const [first, second] = [one.estimate(record), other.estimate(record)]
    return first.priced_as && second.priced_as && first.estimated_cost_usd !== second.estimated_cost_usd
  })
}

/** The share of calls or tokens that may be unknown in a use that is still compared. */
const SMALL_PART = 0.1

function usesOf({ tests, outside_tests }: Evidence): TrendRun['uses'] {
  const uses: TrendRun['uses'] = { cost: new Map(), tokens: new Map() }
  const add = (key: string, owner: Use['owner'], sessions: Session[], executions: number) => {
    const { live, replayed, unpricedTokens } = expenseOf(recordsOfAll(sessions))
    if (!live || replayed || live.calls_without_usage > live.calls * SMALL_PART) return
    const tokens = tokenSum(live.tokens)
    uses.tokens.set(key, { owner, amount: tokens / executions, partial: live.calls_without_usage > 0 })
    if (live.estimated_cost_usd === null || unpricedTokens > tokens * SMALL_PART) return
    uses.cost.set(key, {
      owner,
      amount: live.estimated_cost_usd / executions,
      partial: live.cost_status !== 'complete',
    })
  }
  for (const { id, sides, executions } of tests) {
    // A plain test that fails an assertion makes none of its later calls. In an experiment, that is a side's usual result.
    const whole = executions.filter((each) => ranToItsEnd(each) && (sides || each.classification !== 'failed'))
    const groups = groupBy(whole, (each) => JSON.stringify([id, each.side, each.case]))
    for (const [key, own] of groups) add(key, id, own, own.length)
  }
  for (const [file, sessions] of groupBy(outside_tests, (session) => session.file)) {
    add(file, tests.length > 0 ? undefined : file, sessions, 1)
  }
  return uses
}

const testsIn = (uses: UsesByKey): number => new Set([...uses.values()].flatMap(({ owner }) => owner ?? [])).size

const sharedWith = (uses: UsesByKey, other: UsesByKey): UsesByKey =>
  new Map([...uses].filter(([key]) => other.has(key)))

const totalOf = (uses: UsesByKey): number => sum([...uses.values()].map(({ amount }) => amount))

const isPartial = (uses: UsesByKey): boolean => [...uses.values()].some(({ partial }) => partial)

export function trendOf(runs: readonly TrendRun[]): Trend {
  const reasons = setUpReasons(runs)
  return {
    runs: runs.map(({ started_at, expense }) => ({ started_at, expense })),
    series: { cost: seriesOf(runs, reasons, 'cost'), tokens: seriesOf(runs, reasons, 'tokens') },
    change: changeOf(runs, reasons),
  }
}

/** For each run, why it is not a whole run of the most usual set-up. */
function setUpReasons(runs: readonly TrendRun[]): string[][] {
  const whole = runs.filter(({ gaps }) => gaps.length === 0)
  const runsLike = ({ repeat, agent }: TrendRun) =>
    whole.filter((other) => other.repeat === repeat && other.agent === agent).length
  const [usual] = whole.toReversed().sort((a, b) => runsLike(b) - runsLike(a) || a.repeat - b.repeat)
  return runs.map(({ gaps, repeat, agent }) => {
    const reasons = [...gaps]
    if (repeat !== (usual?.repeat ?? 1)) reasons.push(`repeat ${repeat}`)
    if (usual && agent !== usual.agent) reasons.push(agent === null ? 'no agent' : `agent ${agent}`)
    return reasons
  })
}

/**
 * The line starts from the tests of the newest run of a usual size. It takes in each further run, newest first, that
 * leaves more than half of them shared.
 */
function seriesOf(runs: readonly TrendRun[], setUp: string[][], measure: TrendMeasure): TrendSeries {
  const candidates = runs.filter((_, at) => setUp[at]?.length === 0).reverse()
  const sizes = candidates.map(({ uses }) => testsIn(uses[measure])).sort((a, b) => a - b)
  const usualSize = sizes[Math.floor(sizes.length / 2)] ?? 0
  const reference: UsesByKey =
    candidates.find(({ uses }) => testsIn(uses[measure]) >= usualSize)?.uses[measure] ?? new Map()
  const all = testsIn(reference)

  let shared = reference
  const onLine = new Set<TrendRun>()
  for (const run of candidates) {
    const left = sharedWith(shared, run.uses[measure])
    if (testsIn(left) <= all / 2) continue
    shared = left
    onLine.add(run)
  }
  const points = runs.map((run, at) => {
    if (onLine.has(run)) return { value: totalOf(sharedWith(run.uses[measure], shared)) }
    if (setUp[at]?.length) return { reasons: setUp[at] }
    const completed = testsIn(sharedWith(reference, run.uses.tokens))
    if (measure === 'cost' && (completed > all / 2 || all === 0)) return { reasons: ['too little has a price'] }
    return { reasons: [`completed ${integer(completed)} of the ${plural(all, 'usual test')}`] }
  })
  const partial = [...onLine].some(({ uses }) => isPartial(sharedWith(uses[measure], shared)))
  return { points, tests: testsIn(shared), partial }
}

function changeOf(runs: readonly TrendRun[], setUp: string[][]): string | undefined {
  const now = runs.at(-1)
  if (!now) return undefined
  const alike = runs.filter((run, at) => run !== now && setUp[at]?.length === 0 && run.agent === now.agent)
  const lastSharingOver = (tests: number) =>
    alike.findLast((run) => testsIn(sharedWith(run.uses.tokens, now.uses.tokens)) > tests)
  // A run in which most tests crashed would hide a change in those tests.
  const then = lastSharingOver(testsIn(now.uses.tokens) / 2) ?? lastSharingOver(0)
  if (!then) return undefined

  const sharedIn = (measure: TrendMeasure) => sharedWith(now.uses[measure], then.uses[measure])
  const measure = !then.hasOldRates && testsIn(sharedIn('cost')) > testsIn(sharedIn('tokens')) / 2 ? 'cost' : 'tokens'
  const [earlier, later] = [sharedWith(then.uses[measure], now.uses[measure]), sharedIn(measure)]
  const [before, after] = [totalOf(earlier), totalOf(later)]
  const figure = (amount: number) => (measure === 'cost' ? dollars(amount) : plural(amount, 'token'))
  const format = (uses: UsesByKey) => figure(totalOf(uses)) + (isPartial(uses) ? ' (partial)' : '')
  const share = before > 0 ? `${percent(Math.abs(after - before) / before)} ` : ''
  const change = figure(before) === figure(after) ? 'the same' : `${share}${after > before ? 'more' : 'less'}`
  const tests = testsIn(later)
  const leftOut = testsIn(new Map([...then.uses.tokens, ...now.uses.tokens])) - tests
  return [
    `Since the run of ${runTime(then.started_at)}, the ${plural(tests, 'test')} that both runs completed`,
    ` ${measure === 'cost' ? 'cost' : 'used'} ${change}: ${format(earlier)} then, ${format(later)} now.`,
    leftOut > 0 ? ` That leaves out ${plural(leftOut, 'test')} that cannot be compared.` : '',
    then.hasOldRates ? ' The rates have changed, so the costs are not compared.' : '',
  ].join('')
}
