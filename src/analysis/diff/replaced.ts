import { meanOf } from '../../stats/sample.js'
import { figuresOf, meritOf, resultsOf, SUCCESS } from '../../verdicts/figures.js'
import { callsOf } from './calls.js'
import type { Thresholds } from './change.js'
import { some } from './gaps.js'
import { tableOfRuns } from './grades.js'
import type { Matched } from './match.js'
import type { DiffRow } from './rows.js'
import { exceeds, usageOf } from './usage.js'

/** The loss in a pass rate or a score that counts as equal, as in an experiment. */
const MARGIN = 0.05

/** A renamed test is one that is gone and one that was added, so what came must be no worse than what went. */
export function doubtAboutReplaced({ gone, fresh }: Matched['replaced'], thresholds: Thresholds): string | undefined {
  if (gone.length === 0 || fresh.length === 0) return undefined
  const before = usageOf(gone.flatMap(callsOf))
  const after = usageOf(fresh.flatMap(callsOf))
  const grew = (figure: keyof Thresholds) => exceeds(after[figure].known, before[figure].known, thresholds[figure])
  const changes = [...(grew('tokens') || grew('cost') ? ['uses more'] : []), ...lossesOf(gone, fresh)]
  if (changes.length === 0) return undefined
  const labelled = (rows: DiffRow[]) => some(rows.map(({ label }) => ({ id: label })))
  return `what was added (${labelled(fresh)}) may be a new name for what is gone (${labelled(gone)}), and it ${changes.join(' and ')}. Rename in a change of its own, or pass --allow-replaced`
}

function lossesOf(gone: DiffRow[], fresh: DiffRow[]): string[] {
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
