import * as z from 'zod/mini'
import { amount, count, maybe, optional } from './parts.js'
import { sessionFields } from './session.js'

/** Why an execution did not pass. Messages can quote completions, so they are left out. */
const failure = z.object({
  /** `judge` is an error that `usage.judge` threw, and `score` a score that `usage.score` could not take. */
  kind: z.enum(['assertion', 'timeout', 'error', 'budget', 'vendor', 'replay_miss', 'judge', 'score']),
  /** The error's class, the budget or the HTTP status. */
  name: z.string(),
  /** As `file:line`. */
  location: maybe(z.string()),
})

export const execution = z.object({
  ...sessionFields,
  /** `null` in a plain test, and for the hooks around an `ab` test. */
  side: maybe(z.string()),
  /** The name of the `ab` test's case. */
  case: optional(z.string()),
  /** Cases with the same digest have equal inputs, so they are repetitions of one case. */
  input_digest: optional(z.string()),
  /** Counts from 1. */
  repetition: count,
  /** Counts from 1, and rises with Vitest's `retry`. */
  attempt: count,
  classification: z.enum(['passed', 'failed', 'budget_exhausted', 'infra_error', 'interrupted', 'skipped']),
  exhausted_budget: maybe(z.enum(['max_turns', 'max_seconds', 'max_tokens', 'max_usd'])),
  failure: optional(failure),
  /** What decided the result, if the side itself did not. Such a result is not known. */
  missing: optional(z.enum(['vendor', 'account', 'judge', 'recording', 'interrupted', 'file', 'no_call', 'unchecked'])),
  /** It passed without the answer to a call, so its usage is not the usual one. This says how that call failed. */
  failed_call: optional(z.string()),
  /** Under `compare`, no swap met a call of its test, which is therefore left out of the comparison. */
  untouched: optional(z.boolean()),
  /** Under `compare --side`, a digest of the names of the later checks that failed, and may pass on a side that did not run. */
  failed_checks: optional(z.string()),
  /** A call that may be this execution's was booked elsewhere, so its figures may fall short. */
  attribution_doubt: optional(z.boolean()),
  scores: optional(z.record(z.string(), amount)),
  /** The scores that were given as `null`. They are not known, and are not in `scores`. */
  ungraded: optional(z.array(z.string())),
  /** The scores that were given with `lowerIsBetter`. */
  lower_is_better: optional(z.array(z.string())),
  /** The key of its output, reasons and failure message in the transcripts, if any were saved. */
  transcript: optional(z.string()),
  started_at: optional(z.string()),
  /** `null` if the execution never ended. */
  duration_ms: maybe(amount),
  /** What the agent's user would wait: without judges, set-up, pacing and waits after a 429, and with recorded times. */
  latency_ms: optional(amount),
})

export type Execution = z.infer<typeof execution>
export type Failure = z.infer<typeof failure>
export type Classification = Execution['classification']
export type Missing = NonNullable<Execution['missing']>
