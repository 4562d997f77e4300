import { integer } from '../../basics/numbers.js'
import { splitRecords } from '../../domain/raw.js'
import type { Rejection, Session } from '../../domain/schema.js'
import { mayLack } from '../../verdicts/figures.js'
import { gradedOf, type Row } from '../../verdicts/table.js'
import { isVendorFault } from '../../wire/vendor-fault.js'
import type { SavedTrial } from './trials.js'

// An app may catch a vendor's 400, and go on with a default or with another model. A side that passes in that way looks
// cheap, and says nothing of the model that it is named for. What befalls every side, as a content filter does, favours none.

const ownRejections = ({ rejected = [], children }: Session): Rejection[] => [
  ...rejected,
  ...children.filter(({ role }) => role !== 'judge').flatMap(ownRejections),
]

/** The rejection of a model that never answered in an execution that passed. */
function passedWithout({ classification, execution }: SavedTrial): Rejection | undefined {
  if (classification !== 'passed') return undefined
  const hasAnswered = (model: string) => splitRecords(execution).own.some((each) => each.requested_model === model)
  return ownRejections(execution).find(({ status, model }) => model && !isVendorFault(status) && !hasAnswered(model))
}

/** For each side that did so far more often than another, why its cost is not its own. */
export function turnedDownDoubts(rows: readonly Row<SavedTrial>[]): Map<string, string> {
  const sides = rows.flatMap((row) => {
    const graded = gradedOf(row)
    const found = graded.flatMap((trial) => passedWithout(trial) ?? [])
    return graded.length > 0 ? { name: row.side, graded: graded.length, found } : []
  })
  const usualShare = Math.min(...sides.map(({ found, graded }) => found.length / graded))
  const doubts = new Map<string, string>()
  for (const { name, graded, found } of sides) {
    const [first] = found
    if (!first || mayLack(found.length - usualShare * graded, graded)) continue
    const passes = `${integer(found.length)} of its passes had no answer from ${first.model}`
    doubts.set(name, `the cost of "${name}" is not known, since ${passes}, which rejected them with ${first.status}`)
  }
  return doubts
}
