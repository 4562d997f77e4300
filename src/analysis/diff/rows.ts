import { groupBy } from '../../basics/groups.js'
import { recordsOf } from '../../domain/raw.js'
import type { Evidence, Execution, Session } from '../../domain/schema.js'
import { isComparison } from '../../evidence/join-turns.js'
import { isGraded } from '../../verdicts/trial.js'
import { lackedRecording, measuredRepetitions } from '../repetitions.js'

/** An execution, or the calls outside a file's tests. */
export type RowSession = Session & Partial<Pick<Execution, 'attribution_doubt' | 'classification' | 'failed_call'>>

/** One repetition with its attempts, since a retry after a failure of its own is paid for too. */
export interface Repetition {
  case: string | undefined
  attempts: RowSession[]
}

/** A plain test, one side of an `ab`, the hooks around an `ab`, or a file's calls outside its tests. */
export interface DiffRow {
  id: string
  side: string | null
  label: string
  /** The label without the file. */
  name: string
  /** Without those that the vendor turned away or that lacked a recording, which would look cheap. */
  repetitions: Repetition[]
  /** Early failures were left out of `repetitions`. */
  isThinned?: boolean
  /** Those whose passes and scores are compared. Hooks have none. */
  executions: Execution[]
  /** Executions that were cut short by a missing recording. */
  misses: number
  /** Its experiment stopped a side, so some cases did not run. */
  stoppedEarly: boolean
  /** Its experiment did not reach an end of its own. */
  interrupted: boolean
  maxScore: Record<string, number> | undefined
}

/** A session that started a process is in the evidence even if that process made no call. */
const isIdle = (session: RowSession): boolean =>
  !session.attribution_doubt && !session.failed_call && recordsOf(session).length === 0

const hasNothingToCompare = (execution: Execution): boolean =>
  execution.classification === 'passed' && !execution.scores && !execution.ungraded && isIdle(execution)

export function rowsOf({ tests, outside_tests }: Evidence): Map<string, DiffRow> {
  const rows = new Map<string, DiffRow>()
  for (const { id, name: title, sides, experiment, executions: all } of tests) {
    const { ended, early_stopping, max_score: maxScore } = experiment ?? {}
    const stoppedEarly = ended === 'settled' || ended === 'max_usd' || Boolean(early_stopping?.stopped.length)
    const interrupted = ended === 'interrupted'
    for (const [side, own] of groupBy(all, (execution) => execution.side)) {
      if (side === null && own.every(hasNothingToCompare)) continue
      const hooks = sides !== undefined && side === null
      const suffix = sides ? ` [${side ?? 'shared hooks'}]` : ''
      const [label, name] = [id + suffix, title + suffix]
      const executions = hooks ? [] : own.filter((execution) => !lackedRecording(execution))
      const [repetitions, misses] = [repetitionsIn(own), own.filter(lackedRecording).length]
      rows.set(label, { id, side, label, name, repetitions, executions, misses, stoppedEarly, interrupted, maxScore })
    }
  }
  const ungraded = { side: null, misses: 0, stoppedEarly: false, interrupted: false, maxScore: undefined }
  const hasTurns = isComparison({ tests })
  for (const session of outside_tests.filter((each) => !isIdle(each))) {
    const id = `${session.file} (outside tests)`
    const repetitions = rows.get(id)?.repetitions ?? []
    if (hasTurns || repetitions.length === 0) repetitions.push({ case: undefined, attempts: [] })
    repetitions.at(-1)?.attempts.push(session)
    rows.set(id, { ...ungraded, id, label: id, name: id, repetitions, executions: [] })
  }
  return rows
}

function repetitionsIn(executions: Execution[]): Repetition[] {
  return measuredRepetitions(executions).flatMap((all) => {
    const [{ side, case: name }] = all
    const attempts = all.filter(isGraded)
    // A retry of an `ab` runs every execution again, whichever of them failed.
    return side === null ? { case: name, attempts } : attempts.map((each) => ({ case: name, attempts: [each] }))
  })
}

export const casesOf = ({ repetitions }: DiffRow): Set<string | undefined> =>
  new Set(repetitions.map((repetition) => repetition.case))

/** The part of a row whose cases pass the test. */
export function withCases(row: DiffRow, wanted: (name: string | undefined) => boolean): DiffRow {
  const isWanted = (each: Repetition | Execution) => wanted(each.case)
  if (row.repetitions.every(isWanted) && row.executions.every(isWanted)) return row
  return { ...row, repetitions: row.repetitions.filter(isWanted), executions: row.executions.filter(isWanted) }
}
