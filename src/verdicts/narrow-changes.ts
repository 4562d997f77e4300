import { plural } from '../basics/numbers.js'
import type { Figures } from './figures.js'
import type { Gate } from './gates.js'
import { Lead } from './lead.js'
import { Side } from './side.js'
import { countStarted, type Row, type Table } from './table.js'

// Cases that a change leaves alone are ties for it. Where they are most of the table, they would prove a change that
// breaks every case that it reaches.

/** For each such change of a side, that the side is within the margin of the baseline on the cases that it reaches. */
export function narrowChangeGates(table: Table, row: Row, figures: Figures): Gate[] {
  const { unreached = {}, changes = {} } = table.rules
  const [baseline] = table.rows
  if (!baseline || baseline === row) return []
  return Object.entries(unreached).flatMap(([change, names]) => {
    if (!changes[row.side]?.includes(change) || changes[baseline.side]?.includes(change)) return []
    const leftAlone = new Set(names)
    const rows = table.rows.map((each) => withoutCases(each, leftAlone))
    const [own, first] = [rows[table.rows.indexOf(row)], rows[0]] as [Row, Row]
    const reached = countStarted([own])
    if (reached >= countStarted([row]) / 2) return []

    const sideOf = (each: Row) => new Side({ ...table, rows }, each, figures)
    const [side, rival] = [sideOf(own), sideOf(first)]
    const given = figures.deciding.filter((figure) => [side, rival].some((each) => each.results(figure).sampled > 0))
    const leads = given.map((figure) => new Lead(side, rival, figure))
    return gateOf(leads, reached, change)
  })
}

function gateOf(leads: readonly Lead[], reached: number, change: string): Gate {
  if (!leads.some(({ observed }) => observed)) {
    return { state: 'inconclusive', reason: `has no result to compare on a case that ${change} reaches`, settled: true }
  }
  const cases = `the ${plural(reached, 'case')} that ${change} reaches`
  const behind = leads.find((lead) => lead.observed && !lead.looksWithinMargin())
  if (behind) {
    const loss = Math.abs(behind.observed?.mean ?? 0).toFixed(2)
    const reason = `is ${loss} behind the baseline in ${behind.figure.name ?? 'success rate'} on ${cases}`
    return { state: 'failed', reason, settled: true }
  }
  const settled = leads.every((lead) => lead.isShownWithinMargin())
  return { state: 'passed', reason: null, settled, doubt: `is not shown to be within the margin on ${cases}` }
}

function withoutCases(row: Row, names: ReadonlySet<string>): Row {
  const cells = new Map([...row.cells].filter(([name]) => !names.has(name)))
  return {
    side: row.side,
    trials: row.trials.filter((trial) => !names.has(trial.case ?? '')),
    cells,
    unsampled: [...cells.values()].reduce((count, cell) => count + cell.unsampled, 0),
  }
}
