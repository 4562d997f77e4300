import { groupBy } from '../basics/groups.js'
import { compareText } from '../basics/text.js'
import type { Totals } from '../domain/schema.js'
import { Tally, totalsOf } from '../domain/tally.js'
import type { FoundRuns, RunTotals } from '../evidence/read-runs.js'

export const GROUPINGS = ['day', 'month', 'branch', 'model'] as const
export type Grouping = (typeof GROUPINGS)[number]

export interface SpendRow {
  name: string
  runs: number
  billed: Totals
  /** What replay saved. */
  replayed: Totals
}

/** What `runs` says of money. */
export interface SpendReport {
  by: Grouping
  rows: SpendRow[]
  total: SpendRow
  left_out: string[]
}

interface RunShare {
  name: string
  billed: Totals
  replayed: Totals[]
}

export function spendBy(by: Grouping, { runs, leftOut }: FoundRuns): SpendReport {
  const shares = runs.flatMap((run) => (by === 'model' ? byModel(run) : whole(run, nameOf(run, by))))
  // A run that was left out may belong to any row.
  const sumOf = (all: Totals[]) => (leftOut.length > 0 ? withGap(sumOfTotals(all)) : sumOfTotals(all))
  const rowOf = (name: string, own: readonly RunShare[]): SpendRow => ({
    name,
    runs: own.length,
    billed: sumOf(own.map(({ billed }) => billed)),
    replayed: sumOf(own.flatMap(({ replayed }) => replayed)),
  })
  const rows = [...groupBy(shares, ({ name }) => name)]
    .sort(([a], [b]) => compareText(a, b))
    .map(([name, own]) => rowOf(name, own))
  const wholeRuns = runs.map((run) => whole(run, ''))
  return { by, rows, total: rowOf('total', wholeRuns), left_out: leftOut }
}

function nameOf({ run }: RunTotals, by: Grouping): string {
  if (by === 'branch') return run.branch ?? '(no branch)'
  return run.started_at.slice(0, by === 'day' ? 'YYYY-MM-DD'.length : 'YYYY-MM'.length)
}

const whole = ({ totals, replayed }: RunTotals, name: string): RunShare => ({
  name,
  billed: totals,
  replayed: [...replayed.values()],
})

function byModel({ models, totals, replayed }: RunTotals): RunShare[] {
  const shares = Object.entries(models).map(([name, billed]) => ({
    name,
    billed,
    replayed: [replayed.get(name) ?? []].flat(),
  }))
  const { unmetered } = totals
  if (!unmetered) return shares
  const unknown: Totals = { ...totalsOf([]), calls: unmetered, calls_without_usage: unmetered, unmetered }
  return [...shares, { name: '(unmetered)', billed: unknown, replayed: [] }]
}

/** Without a call, the cost is known to be 0. */
export function sumOfTotals(all: readonly Totals[]): Totals {
  const tally = new Tally()
  for (const totals of all) tally.addTotals(totals)
  const sum = tally.totals()
  return sum.calls > 0 ? sum : { ...sum, estimated_cost_usd: 0, cost_status: 'complete' }
}

const withGap = (figures: Totals): Totals => ({
  ...figures,
  cost_status: figures.estimated_cost_usd === null ? 'unavailable' : 'partial',
  true_cost: figures.true_cost && 'either',
})
