import { trialsOf } from '../../model/pass-rate.js'
import type { FullComparison, Test } from '../../model/schema.js'
import { withoutRoundingError } from '../../stats/intervals.js'
import { bySide, caseMeans, measureOf } from '../../stats/measures.js'

export interface CaseRow {
  name: string
  /** The figure that ranks the sides, in the order of the ranking. `undefined` where a side has none. */
  values: (number | undefined)[]
  /** The best side's value minus the worst's. */
  spread: number
}

/** Every case that ran, those on which the sides differ most first. */
export function caseRows(test: Test, { ranking, ranked_by }: FullComparison): CaseRow[] {
  const trials = trialsOf(test)
  const measure = measureOf(ranked_by, trials)
  const columns = [...bySide(ranking, trials).values()].map((own) => caseMeans(own, measure))
  const names = [...new Set(trials.flatMap((trial) => trial.case ?? []))].sort()
  const rows = names.map((name) => {
    const values = columns.map((column) => column.get(name))
    const known = values.filter((value) => value !== undefined)
    const spread = known.length > 0 ? withoutRoundingError(Math.max(...known) - Math.min(...known)) : 0
    return { name, values, spread }
  })
  return rows.sort((a, b) => b.spread - a.spread)
}
