import { meanOf } from '../../stats/sample.js'
import { figuresOf, meritOf, resultsOf, SUCCESS } from '../../verdicts/figures.js'
import { tableOfRuns } from './grades.js'
import type { Matched } from './match.js'
import type { DiffRow } from './rows.js'
import { exceeds, heldAtAnyRates, type Thresholds, USAGE_FIGURES, usageOf } from './usage.js'

/** The loss in a pass rate or a score that counts as equal, as in an experiment. */
const MARGIN = 0.05

/** The ways in which the added tests are together worse than those that are gone, as "uses more". */
export function lossesFromReplacing(
  { gone, fresh }: Matched['replaced'],
  thresholds: Thresholds,
  allowUnknown: boolean,
): string[] {
  if (gone.length === 0 || fresh.length === 0) return []
  const [before, after] = [usageOf(gone), usageOf(fresh)]
  const grew = USAGE_FIGURES.some((figure) => exceeds(after[figure].known, before[figure].known, thresholds[figure]))
  const mayHaveGrown = after.cost.doubt && !allowUnknown && !heldAtAnyRates(before, after, thresholds.cost)
  const inGrades = lossesInGrades(gone, fresh)
  if (grew) return ['uses more', ...inGrades]
  return mayHaveGrown ? [`may use more (${after.cost.doubt})`, ...inGrades] : inGrades
}

function lossesInGrades(gone: DiffRow[], fresh: DiffRow[]): string[] {
  const asOneRow = (rows: DiffRow[]) => ({
    executions: rows.flatMap(({ label, executions }) =>
      executions.map((each) => ({ ...each, case: `${label} ${each.case}` })),
    ),
    maxScore: Object.fromEntries(rows.flatMap(({ maxScore = {} }) => Object.entries(maxScore))),
  })
  const table = tableOfRuns(asOneRow(gone), asOneRow(fresh))
  return [SUCCESS, ...figuresOf(table).scores.values()].flatMap((figure) => {
    const [before = null, after = null] = table.rows.map((row) => meanOf(resultsOf(table, row, figure.read)))
    const isWorse = before !== null && after !== null && meritOf(figure, before) - meritOf(figure, after) > MARGIN
    return isWorse ? `has a worse ${figure.name === null ? 'pass rate' : `"${figure.name}"`}` : []
  })
}
