import { trialsOf } from '../../domain/pass-rate.js'
import { splitRecords } from '../../domain/raw.js'
import type { Execution, Experiment, Test, Totals, UsageRecord } from '../../domain/schema.js'
import { Tally } from '../../domain/tally.js'
import { type Table, tableOf } from '../../verdicts/table.js'
import { type Trial, wasCutOff } from '../../verdicts/trial.js'

/** An execution with what the verdicts need to know of its calls. */
export type SavedTrial = Trial & { execution: Execution; own: UsageRecord[]; judges: UsageRecord[] }

/** Stands in for a plain test's, and where a test was saved without its settings. */
export const NO_RULES: Experiment = { min_pass_rate: 0, min_score: {}, rank_by: null, margin: 0.05, planned: 0 }

export const savedTrialsOf = (test: Pick<Test, 'sides' | 'executions'>): SavedTrial[] => trialsOf(test).map(trialOf)

/** The table of an `ab` test. */
export function tableOfTest(
  test: Pick<Test, 'sides' | 'experiment' | 'executions'>,
  trials = savedTrialsOf(test),
): Table<SavedTrial> {
  const rules = test.experiment ?? NO_RULES
  const untouched = untouchedCases(test)
  if (untouched.size === 0) return tableOf(test.sides ?? [], trials, rules)
  const cases = rules.cases?.filter((name) => !untouched.has(name))
  return tableOf(
    test.sides ?? [],
    trials.filter((trial) => !untouched.has(trial.case)),
    { ...rules, cases },
  )
}

/** The tests of `compare` that no swap met. In a merge, another run's swap may have met one. */
export function untouchedCases({ executions }: Pick<Test, 'executions'>): Set<string | undefined> {
  const names = new Set(executions.filter(({ untouched }) => untouched).map((each) => each.case))
  if (names.size > 0) for (const each of executions) if (!each.untouched) names.delete(each.case)
  return names
}

export function trialOf(execution: Execution): SavedTrial {
  const { own, judges } = splitRecords(execution)
  // Field by field, since executions come in many shapes, and a spread of one is several times slower to make and read.
  return {
    side: execution.side,
    case: execution.case,
    input_digest: execution.input_digest,
    repetition: execution.repetition,
    attempt: execution.attempt,
    classification: execution.classification,
    failure: execution.failure,
    missing: execution.missing,
    scores: execution.scores,
    ungraded: execution.ungraded,
    lower_is_better: execution.lower_is_better,
    latency_ms: execution.latency_ms,
    first_token_ms: own.find((record) => record.first_token_ms !== undefined)?.first_token_ms,
    replayed: own.length > 0 && own.every(({ origin }) => origin === 'replay'),
    cutOff: own.some(wasCutOff),
    execution,
    own,
    judges,
  }
}

/** Live and replayed calls together, which is what a real model used. */
export function realUsage(records: readonly UsageRecord[]): Totals {
  const tally = new Tally()
  for (const record of records) if (record.origin !== 'mock') tally.add(record, record)
  return tally.totals()
}
