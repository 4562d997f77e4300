import type { Plan } from '../analysis/plan.js'
import { groupBy } from '../basics/groups.js'
import { dollars, duration, integer, plural } from '../basics/numbers.js'
import { sum } from '../stats/intervals.js'
import { type Block, firstOf } from './document.js'
import { cost } from './figures.js'

const MOST_ROWS = 15

export function planBlocks(plan: Plan): Block[] {
  const blocks: Block[] = [
    { heading: `quickstarted plan: ${plan.upper_bound ? 'at most ' : ''}${plural(plan.executions, 'execution')}` },
    { table: [['tests', 'configurations', '× cases', '× repetitions', '= executions'], ...shapeRows(plan)] },
    { lines: ['', ...countNotes(plan), ...forecastLines(plan), ...ceilingLines(plan.ceiling)] },
  ]
  const [unknown, moreUnknown] = firstOf(plan.without_history, MOST_ROWS, 'test')
  if (plan.forecast && unknown.length > 0) {
    blocks.push({ heading: 'No history, and not in the forecast' }, { lines: unknown }, ...moreUnknown)
  }
  return [...blocks, ...plan.errors.map((error) => ({ warning: `Not counted: ${error}` }))]
}

/** One row for all tests that have as many sides and repetitions. */
function shapeRows({ tests }: Plan): string[][] {
  const groups = groupBy(tests, ({ sides, repetitions }) => `${sides?.length} ${repetitions}`)
  const shapes = [...groups.values()].map((group) => ({
    sides: group[0].sides?.length ?? 0,
    repetitions: group[0].repetitions,
    cases: sum(group.map(({ cases }) => cases?.length ?? 1)),
  }))
  return shapes
    .sort((a, b) => b.sides - a.sides || b.repetitions - a.repetitions)
    .map(({ sides, repetitions, cases }) => [
      sides ? 'A/B' : 'plain (upper bound)',
      ...[sides || 1, cases, repetitions, (sides || 1) * cases * repetitions].map(integer),
    ])
}

function countNotes({ tests, executions, worst_case_executions }: Plan): string[] {
  const notes: string[] = []
  if (tests.some(({ sides }) => !sides)) {
    notes.push('Plain tests are an upper bound: those that call no model cost nothing.')
  }
  if (tests.some(({ sides, stopEarly }) => sides && stopEarly)) {
    notes.push('Every side is counted to the end, so stopEarly can only lower these figures.')
  }
  if (worst_case_executions > executions) {
    notes.push(`worst case, with every retry: ${plural(worst_case_executions, 'execution')}`)
  }
  return notes
}

function forecastLines({ forecast, tests }: Plan): string[] {
  if (!forecast) return ['forecast: none, since no earlier run has these tests']
  const usd = cost({ estimated_cost_usd: forecast.cost_usd, cost_status: forecast.cost_status })
  const basis = `from earlier runs of ${integer(forecast.tests)} of ${plural(tests.length, 'test')}`
  const lines = [`forecast: ${integer(forecast.tokens)} tokens, ${usd}, ${basis}, if every call is live`]
  if (forecast.ab_seconds !== null) lines.push(`time for the A/B tests: about ${duration(forecast.ab_seconds * 1000)}`)
  return lines
}

function ceilingLines({ calls, tokens, seconds, cost_usd, budget_usd, run_cap }: Plan['ceiling']): string[] {
  const budgets: string[] = []
  if (calls !== null) budgets.push(plural(calls, 'model call'))
  if (tokens !== null) {
    const worth = cost_usd === null ? '' : ` (${dollars(cost_usd)} at your highest rate)`
    budgets.push(`${integer(tokens)} tokens${worth}, plus each execution's last calls`)
  }
  if (budget_usd !== null) budgets.push(`${dollars(budget_usd)}, plus each execution's last calls`)
  if (seconds !== null) budgets.push(`${integer(seconds)} seconds of test time`)

  const caps: string[] = []
  if (run_cap.max_tokens !== undefined) caps.push(`${integer(run_cap.max_tokens)} tokens`)
  if (run_cap.max_usd !== undefined) caps.push(dollars(run_cap.max_usd))

  const lines: string[] = []
  if (budgets.length > 0) lines.push(`ceiling: ${budgets.join('; ')}; judges have no budget`)
  else lines.push('ceiling: none from budgets, since no budget covers every test')
  if (caps.length > 0) lines.push(`run cap: ${caps.join(' or ')}, plus the calls in flight`)
  return lines
}
