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

function agentIn(repetition: Repetition): Repetition {
  const own = (session: RowSession): RowSession => ({
    ...session,
    children: session.children.filter(({ role }) => role !== 'judge').map(own),
  })
  return { ...repetition, attempts: repetition.attempts.map(own) }
}

export function withoutJudges({ before, after }: Runs<DiffRow>): Runs<DiffRow> {
  const own = (row: DiffRow): DiffRow => ({ ...row, repetitions: row.repetitions.map(agentIn) })
  return { before: own(before), after: own(after) }
}

/**
 * Leaves out the repetitions that failed before they got to their judge, and the cases that have no others in one run:
 * they would pass for growth, or drown it in noise. It gives `pair` itself if there is nothing to leave out.
 */
export function judgedAlike(pair: Runs<DiffRow>): Runs<DiffRow> {
  const { before, after } = pair
  if (!hasJudges(pair) || ![before, after].some(({ repetitions }) => repetitions.some(failedEarly))) return pair
  const notFailedIn = ({ repetitions }: DiffRow) => repetitions.filter((each) => !failedEarly(each))
  const beside = (row: DiffRow, other: DiffRow): DiffRow => {
    const cases = new Set(notFailedIn(other).map((each) => each.case))
    return { ...row, isThinned: true, repetitions: notFailedIn(row).filter((each) => cases.has(each.case)) }
  }
  return { before: beside(before, after), after: beside(after, before) }
}

/** Replaces the regressions in usage of `change` by those that the same row shows with its judges, and without. */
export function settleGrowth(change: RowChange, judged: RowChange, own: RowChange, namesJudges: boolean): void {
  const grownIn = ({ regressions }: RowChange) => USAGE_FIGURES.filter((figure) => regressions.includes(figure))
  const inGrades = change.regressions.filter((figure) => figure === 'pass_rate' || figure === 'score')
  const [withJudges, without] = [grownIn(judged), grownIn(own)]
  change.regressions = [...inGrades, ...new Set([...withJudges, ...without])]

  const notGrown = USAGE_FIGURES.filter((figure) => !change.regressions.includes(figure))
  const unknown = [change, judged, own].flatMap((each) => each.unknown)
  change.within_noise = notGrown.filter((figure) => [change, judged].some((each) => each.within_noise.includes(figure)))
  change.unknown = USAGE_FIGURES.flatMap((figure) => unknown.find((each) => each.figure === figure) ?? [])
  change.cold_cache &&= notGrown.includes('cost')

  const why = (check: string, { why }: RowChange) => (namesJudges ? [check, why].filter(Boolean).join(': ') : why)
  if (without.length > 0) change.why = why('without judges', own)
  else change.why = withJudges.length > 0 ? why('with judges', judged) : null
}
