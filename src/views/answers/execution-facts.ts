import { expensesOf } from '../../analysis/expense.js'
import { duration } from '../../basics/numbers.js'
import type { Execution, Missing } from '../../domain/schema.js'
import { whyMissing } from '../../verdicts/trial.js'
import { named, scoreText } from '../experiment/table.js'
import { failureText } from '../failure-text.js'
import { costText } from '../usage-rows.js'

/** How an execution or a cell of the grid ended. Only `passed` and `failed` say anything about the side. */
export interface ResultLabel {
  kind: 'passed' | 'failed' | 'missing' | 'unscored' | 'skipped' | 'unrun'
  words: string
}

const MISSING: Record<Missing, string> = {
  vendor: 'vendor error',
  account: 'account error',
  judge: 'judge failed',
  recording: 'no recording',
  interrupted: 'interrupted',
  file: 'its file failed',
  no_call: 'made no call',
  unchecked: 'not checked',
}

export function resultLabelOf(execution: Execution): ResultLabel {
  const { classification, failure } = execution
  if (classification === 'skipped') return { kind: 'skipped', words: 'skipped' }
  const missing = whyMissing(execution)
  if (missing) return { kind: 'missing', words: failure?.kind === 'score' ? 'invalid score' : MISSING[missing] }
  if (classification === 'passed') return { kind: 'passed', words: 'passed' }
  if (classification === 'budget_exhausted') return { kind: 'failed', words: 'over budget' }
  return { kind: 'failed', words: failure?.kind === 'timeout' ? 'timed out' : 'failed' }
}

/** For example `an assertion failed at a.test.ts:12`. */
export function failureAndPlace({ failure, exhausted_budget }: Execution): string | undefined {
  const cause = failure ?? (exhausted_budget && { kind: 'budget' as const, name: exhausted_budget, location: null })
  if (!cause) return undefined
  return cause.location ? `${failureText(cause)} at ${cause.location}` : failureText(cause)
}

/** What the side cost and took. Its judges stand apart, or a side without a price would seem to cost what they do. */
export function costAndTime(execution: Execution): string[] {
  const { own, judges } = expensesOf(execution)
  const time = execution.latency_ms ?? execution.duration_ms
  const facts = [costText(own)]
  if (time !== null) facts.push(duration(time))
  if (judges.totals.calls > 0) facts.push(`judge ${costText(judges)}`)
  return facts
}

export interface Grade {
  name: string
  /** `null` if it could not be graded. */
  value: number | null
  lowerIsBetter: boolean
  reason: string | undefined
}

export function gradesOf(execution: Execution, reasons: Record<string, string> = {}): Grade[] {
  const { scores = {}, ungraded = [], lower_is_better = [] } = execution
  const values = [...Object.entries(scores), ...ungraded.map((name): [string, null] => [name, null])]
  return values.map(([name, value]) => ({
    name,
    value,
    lowerIsBetter: lower_is_better.includes(name),
    reason: named(reasons, name),
  }))
}

export function gradeText({ name, value, lowerIsBetter }: Grade): string {
  return `${name} ${value === null ? 'has no score' : scoreText(value)}${lowerIsBetter ? ' (lower is better)' : ''}`
}

/** What tells an execution from the others of its side among `all`. Empty if it is the only one. */
export function runName({ side, repetition, attempt }: Execution, all: readonly Execution[]): string {
  const isRepeated = all.some((each) => each.side === side && each.repetition !== repetition)
  return [isRepeated && `repetition ${repetition}`, attempt > 1 && `attempt ${attempt}`].filter(Boolean).join(', ')
}
