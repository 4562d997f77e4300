import type { Group } from '../basics/groups.js'
import type { Execution } from '../domain/schema.js'
import { isGraded, whyMissing } from '../verdicts/trial.js'

/** The attempts of each repetition together. A merge can hold a repetition twice, so a first attempt starts a new one. */
export function repetitionsOf(executions: readonly Execution[]): Group<Execution>[] {
  const repetitions: Group<Execution>[] = []
  const latest = new Map<string, Execution[]>()
  for (const execution of executions) {
    const slot = `${execution.repetition} ${execution.side} ${execution.case}`
    const earlier = execution.attempt > 1 ? latest.get(slot) : undefined
    if (earlier) earlier.push(execution)
    else {
      const attempts: Group<Execution> = [execution]
      latest.set(slot, attempts)
      repetitions.push(attempts)
    }
  }
  return repetitions
}

/** An execution that crashed, timed out or went without an answer paid for only some of its calls. */
export const ranToItsEnd = (execution: Execution): boolean =>
  isGraded(execution) &&
  !execution.failed_call &&
  execution.failure?.kind !== 'error' &&
  execution.failure?.kind !== 'timeout'

export const lackedRecording = (execution: Execution): boolean => whyMissing(execution) === 'recording'

/** One that the vendor turned away, or that lacked a recording, used little and would make the test look cheap. */
export const measuredRepetitions = (executions: readonly Execution[]): Group<Execution>[] =>
  repetitionsOf(executions).filter((attempts) => attempts.some(isGraded) && !attempts.some(lackedRecording))
