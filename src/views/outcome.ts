import { integer, plural } from '../basics/numbers.js'
import { trialsOf } from '../domain/pass-rate.js'
import type { Evidence, Execution, Test } from '../domain/schema.js'
import { isGraded } from '../verdicts/trial.js'
import { someOf } from './figures.js'

export interface RunOutcome {
  state: 'passed' | 'failed' | 'interrupted' | 'neutral'
  headline: string
  /** Failures and skips that `evidence.tests` lacks, since it holds only tests that used a model. */
  notes: string[]
}

const MOST_NAMES = 3

/** The one test of `compare`, which is in no file and has the suite's tests as its cases. */
export const isCompareTest = ({ file }: Test): boolean => file === ''

/** Whether the run passed, as Vitest's exit code says. */
export function runOutcomeOf({ run, tests }: Evidence): RunOutcome {
  const { failed_files = [], failed_hooks = [], failed_without_calls = [], unhandled_errors, tests_skipped } = run
  const notes: string[] = []
  if (failed_without_calls.length > 0)
    notes.push(`failed without a model call: ${someOf(failed_without_calls, MOST_NAMES)}`)
  if (failed_hooks.length > 0) notes.push(`a hook failed after the tests of ${someOf(failed_hooks, MOST_NAMES)}`)
  if (unhandled_errors) notes.push(`${plural(unhandled_errors, 'unhandled error')} failed the run`)
  if (tests_skipped) notes.push(`${plural(tests_skipped, 'test')} skipped${run.filtered ? ' or filtered out' : ''}`)

  const ran = tests.filter(({ outcome }) => outcome !== 'skipped')
  // Older evidence has no `tests_failed`, and lists only the tests that used a model.
  const all = run.tests_failed === undefined ? ran.length : (run.tests_run ?? ran.length)
  const failed = run.tests_failed ?? ran.filter(({ outcome }) => outcome === 'failed').length
  const outcome = (state: RunOutcome['state'], headline: string) => ({ state, headline, notes })
  if (failed > 0) return outcome('failed', `${integer(failed)} of ${plural(all, 'test')} failed`)
  if (failed_files.length > 0) return outcome('failed', `${plural(failed_files.length, 'file')} failed`)
  if (failed_hooks.length > 0) return outcome('failed', 'Failed in a hook')
  if (unhandled_errors) return outcome('failed', 'Failed on an unhandled error')
  if (run.status === 'interrupted') return outcome('interrupted', 'Interrupted')
  // `compare` exits with 0 even if its tests fail, so "passed" would mislead.
  const compared = tests.find(isCompareTest)
  if (compared) return outcome('neutral', passedText(trialsOf(compared)))
  return all === 0 ? outcome('neutral', 'No test ran') : outcome('passed', `${plural(all, 'test')} passed`)
}

/** An execution whose result is missing has not passed, even if it ran to its end. */
export function passedText(trials: readonly Execution[]): string {
  const passed = trials.filter((trial) => trial.classification === 'passed' && isGraded(trial))
  return `${integer(passed.length)} of ${plural(trials.length, 'execution')} passed`
}
