import { type Contrast, contrast } from '../stats/contrast.js'
import type { Sample } from '../stats/sample.js'
import { bestOf, type Figure, type Figures, mayLack, type Results, resultsOf, SUCCESS, worstOf } from './figures.js'
import { type Gate, gatesOf, lackOf } from './gates.js'
import { gradedOf, type Row, type Table } from './table.js'
import type { Trial } from './trial.js'

/** What a side used in one execution, without judges. The samples are empty where that is not known. */
export interface Costs {
  tokens: Results
  nanoUsd: Results
  /** What was billed, where `nanoUsd` allows for what the experiment did to the prompt cache. */
  billed?: Results | undefined
  /** Why its cost cannot be compared with another side's. */
  doubt: string | null
  /** Without the executions that had a call cut off, if those are few. Enough for a bet, but for no proof. */
  forBet?: Costs
}

const NO_RESULTS = resultsOf({ hasCases: false }, { side: '', trials: [], cells: new Map(), unsampled: 0 }, () => null)
const NO_COSTS: Costs = { tokens: NO_RESULTS, nanoUsd: NO_RESULTS, doubt: 'its cost was not asked for' }

/** Whether so few executions had a call cut off that the side could lack as many among `executions`. */
export const hasFewCutOff = (row: Row, executions = gradedOf(row).length): boolean =>
  mayLack(gradedOf(row).filter(({ cutOff }) => cutOff).length, executions)

/** Adds `forBet`, or one broken connection would take a side out of the race. */
export function withCostsForBet<T extends Trial>(
  row: Row<T>,
  costsOf: (row: Row<T>) => Costs,
  executions?: number,
): Costs {
  if (!row.trials.some(({ cutOff }) => cutOff) || !hasFewCutOff(row, executions)) return costsOf(row)
  const cells = new Map(row.cells)
  for (const [name, cell] of cells) cells.set(name, { ...cell, graded: cell.graded.filter(({ cutOff }) => !cutOff) })
  return { ...costsOf(row), forBet: costsOf({ ...row, cells }) }
}

/** One row of the table, with what verdicts ask about it. */
export class Side<T extends Trial = Trial> {
  readonly name: string
  readonly gates: Gate[]
  private readonly known = new Map<Figure, Results>()

  constructor(
    readonly table: Table,
    readonly row: Row<T>,
    figures: Figures,
    readonly costs: Costs = NO_COSTS,
    furtherGates: readonly Gate[] = [],
  ) {
    this.name = row.side
    this.gates = [...gatesOf(table, row, figures), ...furtherGates]
  }

  get hasPassed(): boolean {
    return gradedOf(this.row).some(({ classification }) => classification === 'passed')
  }

  get neverFailed(): boolean {
    return this.results(SUCCESS).values.every((value) => value === 1)
  }

  results(figure: Figure): Results {
    const results = this.known.get(figure) ?? resultsOf(this.table, this.row, figure.read)
    this.known.set(figure, results)
    return results
  }

  /** As `"b" lacks the results of 12 of 40 cases`, if that is more than a side may lack. */
  lack(figure: Figure): string | undefined {
    const results = this.results(figure)
    return results.lacksTooMuch ? `"${this.name}" ${lackOf(this.table, this.row, results)}` : undefined
  }

  /** This side minus the other, where above zero is better. `null` if they have nothing to compare. */
  leadOver(other: Side, figure: Figure): Contrast | null {
    return leadOf(this.results(figure), other.results(figure), figure)
  }

  /** The same, if all that either side lacks beyond its allowance went against this one. */
  leastLeadOver(other: Side, figure: Figure): Contrast | null {
    return leadOf(this.assuming(figure, worstOf(figure)), other.assuming(figure, bestOf(figure)), figure)
  }

  /** The same, if the other had the best result in all that it did not run. */
  leadOverPerfect(other: Side, figure: Figure): Contrast | null {
    const perfect = resultsOf(other.table, other.row, figure.read, { unsampled: bestOf(figure) })
    return leadOf(this.results(figure), perfect, figure)
  }

  private assuming(figure: Figure, missing: number): Results {
    const results = this.results(figure)
    return results.lacksTooMuch ? resultsOf(this.table, this.row, figure.read, { missing }) : results
  }
}

const leadOf = (own: Sample, other: Sample, { lowerIsBetter }: Figure): Contrast | null =>
  lowerIsBetter ? contrast(own, other) : contrast(other, own)
