import type { Forecast } from '../analysis/plan/forecast.js'
import type { RunPlan } from '../analysis/plan.js'
import { groupBy } from '../basics/groups.js'
import { show } from '../basics/nearest.js'
import { dollars, duration, integer, orUnknown, plural, range } from '../basics/numbers.js'
import { fileOfId } from '../domain/raw.js'
import { sum } from '../stats/intervals.js'
import { type Block, linesOfFirst, section } from './document.js'
import { cost } from './figures.js'

const MOST_ROWS = 15

export function planBlocks(plan: RunPlan): Block[] {
  const borrowed = plan.forecast?.borrowed.map(borrowedLine) ?? []
  const unknown = plan.forecast ? plan.without_history : []
  return [
    { heading: `quickstarted plan: ${plan.upper_bound ? 'at most ' : ''}${plural(plan.executions, 'execution')}` },
    { table: [['tests', 'sides', '× cases', '× repetitions', '= executions'], ...shapeRows(plan)] },
    { lines: ['', ...countNotes(plan), ...forecastLines(plan), ...ceilingLines(plan.ceiling)] },
    ...section('Never run, so forecast from the tokens of other sides', linesOfFirst(borrowed, MOST_ROWS, 'side')),
    ...section(
      'Not in the forecast: they use no model, or have no earlier run',
      linesOfFirst(unknown, MOST_ROWS, 'test'),
    ),
    ...plan.errors.map((error) => ({ warning: `Not counted: ${error}` })),
    ...lackingTests(plan.may_lack_tests),
  ]
}

const filesNamed = ([first = '', ...others]: string[]): string =>
  others.length > 0 ? `${first} and ${plural(others.length, 'other file')}` : first

function lackingTests(files: string[]): Block[] {
  if (files.length === 0) return []
  const warning = `The counts, forecast and ceiling may be incomplete: plan refuses model calls and hides the vendors' keys, so a health check in ${filesNamed(files)} may have skipped tests that a run would pay for. Move the check into the tests or beforeEach.`
  return [{ warning }]
}

/** One row for all tests that have as many sides and repetitions. */
function shapeRows({ tests, compare, pilot }: RunPlan): string[][] {
  const groups = groupBy(tests, ({ sides, repetitions }) => `${sides?.length} ${repetitions}`)
  const shapes = [...groups.values()].map((group) => ({
    sides: group[0].sides?.length ?? 0,
    repetitions: group[0].repetitions,
    cases: sum(group.map(({ cases }) => cases?.length ?? 1)),
  }))
  return shapes
    .sort((a, b) => b.sides - a.sides || b.repetitions - a.repetitions)
    .map(({ sides, repetitions, cases }) => [
      sides && !compare ? 'A/B' : `${compare ? 'compare' : 'plain'}${pilot ? '' : ' (upper bound)'}`,
      ...[sides || 1, cases, repetitions, (sides || 1) * cases * repetitions].map(integer),
    ])
}

function countNotes(plan: RunPlan): string[] {
  const { tests, executions, plain_executions, worst_case_executions, pilot, compare } = plan
  const notes: string[] = []
  if (plain_executions > 0 && !pilot) {
    notes.push('Plain tests are an upper bound: those that call no model cost nothing.')
  }
  if (tests.some(({ sides, stopEarly }) => sides && stopEarly)) {
    const hooks = compare ? ', apart from shared hooks, which a search repeats, and a search that is given up' : ''
    notes.push(`Every side is counted to the end, so stopEarly can only lower these figures${hooks}.`)
  }
  if (worst_case_executions > executions) {
    notes.push(`worst case, with every retry: ${plural(worst_case_executions, 'execution')}`)
  }
  return notes
}

function forecastLines(plan: RunPlan): string[] {
  const { forecast, pilot } = plan
  const lines = pilot
    ? [`pilot: ${plural(pilot.executions, 'execution')}, for ${cost({ ...pilot, estimated_cost_usd: pilot.cost_usd })}`]
    : []
  if (plan.mode === 'replay') return [...lines, replayLine(plan)]
  lines.push(`forecast: ${countOfRecorded(plan)}${forecast ? figuresOf(forecast, plan) : noForecast(plan)}`)
  if (forecast?.from_cut_short) {
    const executions = plural(forecast.from_cut_short, 'execution')
    lines.push(
      `It may be too low for ${executions}: what was measured had crashed, failed, timed out, been stopped or lost a call.`,
    )
  }
  if (forecast?.unsampled_files?.length) {
    const files = new Set(plan.tests.map(({ id }) => fileOfId(id))).size
    lines.push(
      `No test of ${filesNamed(forecast.unsampled_files)} has run, and other files may cost very differently. --pilot ${files} runs one of each file.`,
    )
  }
  if (forecast?.hooks_of_other_projects?.length) {
    lines.push(
      `The hooks of ${filesNamed(forecast.hooks_of_other_projects)} may have last run in other projects, and are taken to cost the same in each.`,
    )
  }
  if (plan.recordings?.recorded) {
    lines.push(
      'Only a run shows whether a request still matches its recording. One that has changed is paid for again.',
    )
  }
  const paced = forecast?.paced_seconds ?? 0
  const unpaced = forecast?.ab_seconds ?? 0
  if (paced > unpaced) lines.push(`time under rateLimit: at least ${duration(paced * 1000)}`)
  else if (unpaced > 0) lines.push(`time for the A/B tests: about ${duration(unpaced * 1000)}`)
  return lines
}

const countOfRecorded = ({ recordings }: RunPlan): string =>
  recordings ? `${integer(recordings.recorded)} recorded, ${integer(recordings.new)} new, ` : ''

function replayLine(plan: RunPlan): string {
  const failing = plan.recordings?.new ? '. An execution without a recording fails at its first call' : ''
  return `forecast: ${countOfRecorded(plan)}no spend, since replay calls no vendor${failing}`
}

function figuresOf(forecast: Forecast, { tests, pilot, agent }: RunPlan): string {
  const { tokens, cost_usd, cost_status, range_usd } = forecast
  const usd = cost({ estimated_cost_usd: cost_usd, cost_status })
  const about = cost_status === 'complete' && cost_usd !== 0 ? 'about ' : ''
  const doubt = range_usd ? ` (${range(range_usd, dollars)})` : ''
  const runs = `earlier runs${agent === null ? '' : ` with the agent ${show(agent)}`}`
  const basis = pilot ? 'the pilot' : `${runs} of ${integer(forecast.tests)} of ${plural(tests.length, 'test')}`
  return `${about}${usd}${doubt} for ${integer(tokens)} tokens${tokens > 0 ? `, from ${basis}` : ''}`
}

function noForecast({ agent, pilot, recordings }: RunPlan): string {
  if (pilot) return 'none, since the pilot did not measure every side'
  const runs = agent === null ? 'no earlier run' : `no earlier run with the agent ${show(agent)}`
  const free = recordings?.recorded ? ', and a run with --mode replay measures the recorded ones for free' : ''
  return `${recordings ? 'cost unknown' : 'none'}, since ${runs} has these tests. --pilot 3 measures three cases of each side${free}`
}

function borrowedLine({ test, side, cost_usd, from, models, unpriced }: Forecast['borrowed'][number]): string {
  const first = from[0] === null ? 'plain runs' : show(from[0])
  const lenders = from.length > 1 ? plural(from.length, 'side') : first
  const rates = models.length > 0 ? `the rates of ${models.join(' and ')}` : 'the same rates'
  const remedy = unpriced.length > 0 ? `. Add the rates with quickstarted prices import FILE ${unpriced.join(' ')}` : ''
  const usd = orUnknown(unpriced.length > 0 ? null : cost_usd, dollars)
  return `${test === null ? '' : `${test}: `}${side}, ${usd}: the tokens of ${lenders}, at ${rates}${remedy}`
}

function ceilingLines({ calls, tokens, seconds, cost_usd, budget_usd, run_cap }: RunPlan['ceiling']): string[] {
  const budgets: string[] = []
  if (calls !== null) budgets.push(plural(calls, 'model call'))
  if (tokens !== null) {
    const worth = cost_usd === null ? '' : ` (${dollars(cost_usd)} at your highest rate)`
    budgets.push(`${integer(tokens)} tokens${worth}, plus each execution's last call`)
  }
  if (budget_usd !== null) budgets.push(`${dollars(budget_usd)}, plus each execution's last call`)
  if (seconds !== null) budgets.push(`${integer(seconds)} seconds of test time`)

  const caps: string[] = []
  if (run_cap.max_tokens !== undefined) caps.push(`${integer(run_cap.max_tokens)} tokens`)
  if (run_cap.max_usd !== undefined) caps.push(dollars(run_cap.max_usd))

  const lines: string[] = []
  if (budgets.length > 0) lines.push(`ceiling: ${budgets.join('; ')}; judges and calls outside tests have no budget`)
  else lines.push('ceiling: none from budgets, since no budget covers every test')
  if (caps.length > 0) lines.push(`run cap: ${caps.join(' or ')}, plus the last call`)
  return lines
}
