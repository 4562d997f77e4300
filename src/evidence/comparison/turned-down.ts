import { integer } from '../../basics/numbers.js'
import { mayLack } from '../../verdicts/figures.js'
import { gradedOf, type Row } from '../../verdicts/table.js'
import type { SavedTrial } from './trials.js'

// An app may catch a vendor's 400, and go on with a default or with another model. A side that passes in that way looks
// cheap, and says nothing of the model that it is named for. What befalls every side, as a content filter does, favours none.

/** For each side that did so far more often than another, why its cost is not its own. */
export function turnedDownDoubts(rows: readonly Row<SavedTrial>[]): Map<string, string> {
  const sides = rows.flatMap((row) => {
    const graded = gradedOf(row)
    const found = graded.flatMap(({ execution }) => execution.failed_call ?? [])
    return graded.length > 0 ? { name: row.side, graded: graded.length, found } : []
  })
  const usualShare = Math.min(...sides.map(({ found, graded }) => found.length / graded))
  const doubts = new Map<string, string>()
  for (const { name, graded, found } of sides) {
    if (mayLack(found.length - usualShare * graded, graded)) continue
    const passes = `${integer(found.length)} of its passes went without an answer`
    doubts.set(name, `the cost of "${name}" is not known, since ${passes} (${found[0]})`)
  }
  return doubts
}
