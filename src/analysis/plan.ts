import type { Budgets, RunBudget } from '../model/budgets.js'
import type { Pricing } from '../model/schema.js'
import { addKnown } from '../model/tokens.js'
import { mean, sum } from '../stats/intervals.js'
import { cellsOf, type History, type TestShape } from './history.js'
import type { Average } from './per-execution.js'

export interface PlannedTest extends TestShape {
  concurrency?: number
  /** It may run fewer executions than are counted. */
  stopEarly?: boolean
  repetitions: number
  /** With every `retry` used. */
  attempts: number
  budgets: Budgets
}

export interface Plan {
  executions: number
  /** Plain tests are counted although some may call no model, and no side is taken to stop early. */
  upper_bound: boolean
  worst_case_executions: number
  ab_executions: number
  plain_executions: number
  /** From earlier evidence, for the tests that have some. */
  forecast: {
    tokens: number
    cost_usd: number | null
    cost_status: 'complete' | 'partial' | 'unavailable'
    tests: number
    /** How long the `ab` tests take at their concurrency. `null` unless each has live history. */
    ab_seconds: number | null
  } | null
  without_history: string[]
  /** The most that the budgets allow in the worst case. `null` where some test has no such budget. */
  ceiling: {
    calls: number | null
    tokens: number | null
    seconds: number | null
    /** The tokens at the highest rate. */
    cost_usd: number | null
    /** From `max_usd`. */
    budget_usd: number | null
    run_cap: RunBudget
  }
  tests: (PlannedTest & { executions: number })[]
  /** Files that could not be collected, and so are not counted. */
  errors: string[]
}

function secondsOf(tests: PlannedTest[], history: History): number | null {
  let ms = 0
  for (const test of tests) {
    const pasts = cellsOf(test).map(([side, name]) => history.of(test.id, side, name))
    if (pasts.some((past) => !past || past.replayed)) return null
    const executions = pasts.length * test.repetitions
    const meanMs = mean(pasts.map((past) => past?.duration_ms ?? 0))
    ms += meanMs * Math.ceil(executions / (test.concurrency ?? 1))
  }
  return tests.length > 0 ? Math.round(ms) / 1000 : null
}

export interface Collected {
  tests: PlannedTest[]
  files: string[]
  errors: string[]
  prices: Pricing | null
  runBudget: RunBudget
}

export function makePlan(suite: Collected, history: History): Plan {
  const tests = suite.tests.map((test) => ({ ...test, executions: cellsOf(test).length * test.repetitions }))
  const executions = sum(tests.map((test) => test.executions))
  const ab_executions = sum(tests.map((test) => (test.sides ? test.executions : 0)))
  return {
    executions,
    upper_bound: executions > ab_executions || tests.some(({ stopEarly }) => stopEarly),
    worst_case_executions: sum(tests.map((test) => test.executions * test.attempts)),
    ab_executions,
    plain_executions: executions - ab_executions,
    forecast: forecastOf(suite, history),
    without_history: tests.filter((test) => !history.knows(test)).map(({ id }) => id),
    ceiling: ceilingOf(tests, suite),
    tests,
    errors: suite.errors,
  }
}

function forecastOf({ tests, files }: Collected, history: History): Plan['forecast'] {
  const expected: (Average & { times: number })[] = []
  const expect = (average: Average | undefined, times: number) => {
    if (average) expected.push({ ...average, times })
  }
  const known = tests.filter((test) => history.knows(test))
  for (const test of known) {
    for (const [side, name] of cellsOf(test)) expect(history.of(test.id, side, name), test.repetitions)
    // The hooks around an `ab` run once.
    if (test.sides) expect(history.of(test.id, null), 1)
  }
  for (const file of files) expect(history.outside(file), 1)
  if (expected.length === 0) return null

  const usd = expected.map(({ cost_usd, times }) => (cost_usd === null ? null : cost_usd * times)).reduce(addKnown)
  const partial = known.length < tests.length || expected.some(({ cost_incomplete }) => cost_incomplete)
  const standing = partial ? 'partial' : 'complete'
  const abTests = tests.filter(({ sides }) => sides)
  return {
    tokens: Math.round(sum(expected.map((each) => each.tokens * each.times))),
    cost_usd: usd === null ? null : Number(usd.toFixed(9)),
    cost_status: usd === null ? 'unavailable' : standing,
    tests: known.length,
    ab_seconds: secondsOf(abTests, history),
  }
}

function ceilingOf(tests: Plan['tests'], { prices, runBudget }: Collected): Plan['ceiling'] {
  const most = (budget: keyof Budgets) => {
    if (tests.some(({ budgets }) => budgets[budget] === undefined)) return null
    return sum(tests.map((test) => test.executions * test.attempts * (test.budgets[budget] ?? 0)))
  }
  const tokens = most('max_tokens')
  const rate = highestRate(prices)
  return {
    calls: most('max_turns'),
    tokens,
    seconds: most('max_seconds'),
    cost_usd: tokens === null || rate === null ? null : (tokens * rate) / 1e6,
    budget_usd: most('max_usd'),
    run_cap: runBudget,
  }
}

function highestRate(prices: Pricing | null): number | null {
  const tables = Object.values(prices?.rates ?? {}).flatMap((entry) => [entry, entry.long_context ?? entry])
  const highest = tables.map(({ input, output, cache_write = 0, cache_read = 0, cache_write_1h = 0 }) =>
    Math.max(input, output, cache_write, cache_read, cache_write_1h),
  )
  return highest.length > 0 ? highest.reduce((a, b) => Math.max(a, b)) : null
}
