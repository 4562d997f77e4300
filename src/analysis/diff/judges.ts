import { splitRecords } from '../../domain/raw.js'
import type { RowChange } from './change.js'
import type { DiffRow, Repetition, RowSession } from './rows.js'
import { type Runs, USAGE_FIGURES } from './usage.js'

// A row's usage includes its judges. They can cost far more than the agent, and then would hide any growth of its own.

const isJudged = (session: RowSession): boolean => splitRecords(session).judges.length > 0

const wasJudged = ({ attempts }: Repetition): boolean => attempts.some(isJudged)

export const hasJudges = ({ before, after }: Runs<DiffRow>): boolean =>
  [before, after].some(({ repetitions }) => repetitions.some(wasJudged))

const failedEarly = ({ attempts }: Repetition): boolean =>
  attempts.every((each) => each.classification && each.classification !== 'passed' && !isJudged(each))

function changeRepetitions(
  { before, after }: Runs<DiffRow>,
  change: (each: Repetition) => Repetition[],
): Runs<DiffRow> {
  const changed = (row: DiffRow): DiffRow => ({ ...row, repetitions: row.repetitions.flatMap(change) })
  return { before: changed(before), after: changed(after) }
}

function agentIn(repetition: Repetition): Repetition {
  const own = (session: RowSession): RowSession => ({
    ...session,
    children: session.children.filter(({ role }) => role !== 'judge').map(own),
  })
  return { ...repetition, attempts: repetition.attempts.map(own) }
}

export const withoutJudges = (pair: Runs<DiffRow>): Runs<DiffRow> => changeRepetitions(pair, (each) => [agentIn(each)])

/**
 * Leaves out the repetitions that failed before they got to their judge: they would pass for growth, or drown it in noise.
 * A case that has no others in one run counts without its judges. It gives `pair` itself if there is nothing to leave out.
 */
export function judgedAlike(pair: Runs<DiffRow>): Runs<DiffRow> {
  const { before, after } = pair
  const all = [...before.repetitions, ...after.repetitions]
  const judged = casesIn(all.filter(wasJudged))
  if (!all.some((each) => judged.has(each.case) && failedEarly(each))) return pair

  const notFailedIn = ({ repetitions }: DiffRow) => casesIn(repetitions.filter((each) => !failedEarly(each)))
  const [earlier, later] = [notFailedIn(before), notFailedIn(after)]
  const alike = changeRepetitions(pair, (each) => {
    if (!judged.has(each.case) || !earlier.has(each.case) || !later.has(each.case)) return [agentIn(each)]
    return failedEarly(each) ? [] : [each]
  })
  // One repetition against one has no noise to go by, and the threshold alone would decide.
  const isLeftSingle = (run: keyof typeof pair) =>
    alike[run].repetitions.length === 1 && pair[run].repetitions.length > 1
  return isLeftSingle('before') && isLeftSingle('after') ? pair : alike
}

const casesIn = (repetitions: Repetition[]) => new Set(repetitions.map((each) => each.case))

/** Replaces the regressions in usage of `change` by those that the same row shows with its judges, and without. */
export function settleGrowth(change: RowChange, judged: RowChange, own: RowChange): void {
  const grownIn = ({ regressions }: RowChange) => USAGE_FIGURES.filter((figure) => regressions.includes(figure))
  const inGrades = change.regressions.filter((figure) => figure === 'pass_rate' || figure === 'score')
  const [withJudges, without] = [grownIn(judged), grownIn(own)]
  change.regressions = [...inGrades, ...new Set([...withJudges, ...without])]
  change.within_noise = change.within_noise.filter((figure) => !change.regressions.includes(figure))
  if (without.length > 0) change.why = ['without judges', own.why].filter(Boolean).join(': ')
  else change.why = withJudges.length > 0 ? ['with judges', judged.why].filter(Boolean).join(': ') : null
}
