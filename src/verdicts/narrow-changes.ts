import { groupBy } from '../basics/groups.js'
import { plural } from '../basics/numbers.js'
import { changesBeside } from '../domain/suite-sides.js'
import { sum, withoutRoundingError } from '../stats/intervals.js'
import { isEnoughForBet } from './bet/contender.js'
import type { Figure, Figures } from './figures.js'
import type { Gate } from './gates.js'
import { Lead } from './lead.js'
import { Side } from './side.js'
import { gradedOf, type Row, type Table } from './table.js'

// Cases that a change leaves alone are ties for it. Where they are most of the table, they would prove a side that
// fails every case that the change reaches.

/** Whether a change reaches under half of the cases, of those that it is known to meet or to leave alone. */
export const isNarrow = (met: readonly string[], left: readonly string[]): boolean => met.length < left.length

/** By side: for each such change, that on its cases the side keeps up with those that differ in nothing else. */
export function narrowChangeGates(table: Table, figures: Figures): Map<string, Gate[]> {
  const { reach = {}, changes = {} } = table.rules
  const gates = new Map(table.rows.map(({ side }) => [side, [] as Gate[]]))
  // Copies of a test share a cell, and a test that no swap met has none.
  const isCase = (name: string) => table.rows[0]?.cells.has(name)
  for (const [subject, tests] of Object.entries(reach)) {
    const [met, left] = [tests.met.filter(isCase), tests.left.filter(isCase)]
    if (met.length === 0 || !isNarrow(met, left)) continue
    const narrowed = onlyCases(table, new Set(met))
    const sides = narrowed.rows.map((row) => new Side(narrowed, row, figures))
    const ownChange = ({ name }: Side) => changes[name]?.find((change) => change.startsWith(`${subject}=`))
    const cases = `the ${plural(met.length, 'case')} that ${subject} reaches`
    for (const alike of groupBy(sides, ({ name }) => changesBeside(subject, changes[name] ?? [])).values()) {
      for (const side of alike) {
        const rivals = alike.filter((other) => other !== side)
        const leads = leadsOver(rivals, side, figures)
        const isAsBefore = ownChange(side) === ownChange(sides[0] as Side)
        gates.get(side.name)?.push(isAsBefore ? gateOfUnchanged(leads, cases) : gateOfChanged(side, leads, cases))
      }
    }
  }
  return gates
}

function leadsOver(rivals: readonly Side[], side: Side, { deciding }: Figures): Lead[] {
  const isGiven = (figure: Figure) => [side, ...rivals].some((each) => each.results(figure).sampled > 0)
  return deciding.filter(isGiven).flatMap((figure) => rivals.map((rival) => new Lead(side, rival, figure)))
}

/** To keep things as they are needs no proof. */
function gateOfUnchanged(leads: readonly Lead[], cases: string): Gate {
  const behind = leads.find((lead) => isLoss(lead, lead.observed))
  if (!behind) return { state: 'passed', reason: null, settled: true }
  const { rival, figure, observed } = behind
  const loss = `${Math.abs(observed?.mean ?? 0).toFixed(2)} behind "${rival.name}" in ${figure.name ?? 'success rate'}`
  return { state: 'failed', reason: `is ${loss} on ${cases}`, settled: true }
}

function gateOfChanged(side: Side, leads: readonly Lead[], cases: string): Gate {
  const gate = gateOfUnchanged(leads, cases)
  if (gate.state !== 'passed') return gate
  if (gradedOf(side.row).length === 0 || leads.some(mayBeBehind)) {
    return { state: 'inconclusive', reason: `was not compared on enough of ${cases}; run those alone`, settled: true }
  }
  const settled = leads.length > 0 && leads.every((lead) => lead.isShownWithinMargin())
  return { ...gate, settled, doubt: `is not shown to be within the margin on ${cases}` }
}

/** A search may have left the rival before these cases, or an outage may have taken the results of either. */
function mayBeBehind(lead: Lead): boolean {
  const { side, rival, figure, least } = lead
  const lacksMany = [side, rival].some((each) => !isEnoughForBet(each.results(figure)))
  return isLoss(lead, side.leadOverPerfect(rival, figure)) || (lacksMany && isLoss(lead, least))
}

/** It then bars a proof, and no longer a bet. */
export const asDoubt = (gate: Gate): Gate =>
  gate.reason === null ? gate : { state: 'passed', reason: null, settled: false, doubt: gate.reason }

/** Among few cases one unlucky answer is beyond the margin, so it takes more than that, or more than half. */
function isLoss({ side }: Lead, lead: { mean: number; size: number } | null): boolean {
  if (!lead) return false
  const allowed = Math.max(side.table.rules.margin, Math.min(1 / lead.size, 1 / 2))
  return withoutRoundingError(lead.mean + allowed) < 0
}

function onlyCases(table: Table, names: ReadonlySet<string>): Table {
  const rows = table.rows.map(({ side, trials, cells: all }): Row => {
    const cells = new Map([...all].filter(([name]) => names.has(name)))
    const unsampled = sum([...cells.values()].map((cell) => cell.unsampled))
    return { side, trials: trials.filter((trial) => names.has(trial.case ?? '')), cells, unsampled }
  })
  return { ...table, rows }
}
