import { type Expense, isMostlyUnpriced } from '../analysis/expense.js'
import { byExpense } from '../analysis/explain.js'
import { dollars, orUnknown } from '../basics/numbers.js'
import { recordsOfRun } from '../domain/raw.js'
import type { Evidence, Execution, Test, Totals } from '../domain/schema.js'
import { COUNTERS } from '../domain/tokens.js'
import { callCount, cost, tokenCount } from './figures.js'

export const USAGE_COLUMNS = ['calls', 'input', 'output', 'cache write', 'cache read', 'cost']

/** A row with no live call shows what it replayed or mocked, and says so where its cost would be. */
export function usageCells(totals: Totals): string[] {
  const shown = totals.calls === 0 && totals.not_billed ? totals.not_billed : totals
  return [
    callCount(shown),
    ...COUNTERS.map((counter) => orUnknown(shown.tokens[counter])),
    shown === totals ? cost(totals) : 'not billed',
  ]
}

export function costText(expense: Expense): string {
  const { live, replayed, totals } = expense
  if (totals.calls === 0) return 'no call'
  if (!live && !replayed) return 'mocked'
  // The priced part alone would make it look cheap.
  if (totals.estimated_cost_usd !== null && isMostlyUnpriced(expense)) {
    return `mostly unpriced, ${dollars(totals.estimated_cost_usd)} known`
  }
  if (!replayed || totals.estimated_cost_usd === null) return cost(totals)
  return live ? `would cost ${cost(totals)}, billed ${cost(live)}` : `would cost ${cost(totals)}`
}

/** Calls, tokens and cost. */
export const expenseCells = (expense: Expense): string[] => [
  callCount(expense.totals),
  tokenCount(expense.totals),
  costText(expense),
]

export const testLabel = ({ project, name }: Pick<Test, 'project' | 'name'>): string =>
  project ? `[${project}] ${name}` : name

export function executionName(execution: Execution, test: Test): string {
  const { name, side, repetition, attempt } = execution
  const isHooks = test.sides && side === null
  const parts = isHooks ? [name] : [side, execution.case, `repetition ${repetition}`]
  if (attempt > 1) parts.push(`attempt ${attempt}`)
  return parts.filter(Boolean).join(', ')
}

/** The dearest first, with replayed and mocked usage in rows of its own. Mocks alone need no table. */
export function modelRows(evidence: Evidence): [label: string, totals: Totals][] {
  if (recordsOfRun(evidence).every(({ origin }) => origin === 'mock')) return []
  const rows: [string, Totals][] = []
  for (const [model, totals] of Object.entries(evidence.models)) {
    if (totals.calls > 0) rows.push([model, totals])
    if (totals.not_billed) rows.push([`${model} (not billed)`, totals.not_billed])
  }
  return rows.sort(([, a], [, b]) => byExpense(a, b))
}
