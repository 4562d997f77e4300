import type { Execution, Missing, UsageRecord } from '../domain/schema.js'

type Ending = Pick<Execution, 'classification' | 'failure' | 'missing'>
type Slot = Pick<Execution, 'side' | 'case' | 'input_digest' | 'repetition'>
type Grades = Pick<Execution, 'scores' | 'ungraded' | 'lower_is_better' | 'latency_ms'>

/** As much of an execution as a verdict needs. */
export interface Trial extends Ending, Slot, Grades {
  attempt?: number
  /** All its answers came from recordings. */
  replayed?: boolean | undefined
  /** Of its first call that has one, judges aside. */
  first_token_ms?: number | undefined
  /** One of its calls, judges aside, `wasCutOff`. */
  cutOff?: boolean | undefined
}

/** The call broke or was given up on before its counts came. */
export const wasCutOff = ({ usage_gap }: Pick<UsageRecord, 'usage_gap'>): boolean =>
  usage_gap === 'network_error' ||
  usage_gap === 'vendor_error' ||
  usage_gap === 'abandoned' ||
  usage_gap === 'no_answer'

// An execution that is neither graded nor missing was left out on purpose.

/** The side itself passed, failed, ran out of budget or ran out of time. */
export const isGraded = (trial: Ending): boolean => trial.classification !== 'skipped' && !whyMissing(trial)

/** Something other than the side decided, so the result is not known. */
export const isMissing = (trial: Ending): boolean => trial.classification !== 'skipped' && !isGraded(trial)

/** Evidence of earlier releases has no `missing`, and says the same in other fields. */
export function whyMissing(trial: Ending): Missing | undefined {
  if (trial.missing) return trial.missing
  if (trial.failure?.kind === 'replay_miss') return 'recording'
  if (trial.classification === 'infra_error') return 'vendor'
  return trial.classification === 'interrupted' ? 'interrupted' : undefined
}
