import type { SpendReport, SpendRow } from '../analysis/spend.js'
import { integer } from '../basics/numbers.js'
import { COUNTERS } from '../domain/tokens.js'
import { cell, decimal } from './csv.js'
import type { Block } from './document.js'
import { callCount, callsSeen, cost, tokenCount } from './figures.js'

export function spendBlocks({ by, rows, total, left_out }: SpendReport): Block[] {
  if (rows.length === 0 && left_out.length === 0) return []
  const cellsOf = ({ name, runs, billed, replayed }: SpendRow) => [
    name,
    integer(runs),
    callCount(billed),
    tokenCount(billed),
    cost(billed),
    replayed.calls > 0 ? cost(replayed) : '',
  ]
  return [{ table: [[by, 'runs', 'calls', 'tokens', 'cost', 'replay saved'], ...[...rows, total].map(cellsOf)] }]
}

/** It has no row for the total, which a spreadsheet would add to the others. */
export function spendCsv({ by, rows, left_out }: SpendReport): string[] {
  const costColumns = (prefix: string) => [`${prefix}estimated_cost_usd`, `${prefix}cost_status`]
  const header = [by, 'runs', 'calls', ...COUNTERS, ...costColumns(''), 'replayed_calls', ...costColumns('replayed_')]
  const lines = rows.map(({ name, runs, billed, replayed }) => [
    cell(name),
    runs,
    billed.unmetered ? callsSeen(billed) || '' : billed.calls,
    ...COUNTERS.map((counter) => billed.tokens[counter] ?? ''),
    decimal(billed.estimated_cost_usd),
    billed.cost_status,
    replayed.calls,
    decimal(replayed.estimated_cost_usd),
    replayed.cost_status,
  ])
  const unknown = header.slice(2).map((column) => (column.endsWith('cost_status') ? 'unavailable' : ''))
  if (left_out.length > 0) lines.push(['(left out)', left_out.length, ...unknown])
  return [header, ...lines].map((cells) => `${cells.join()}\r\n`)
}
