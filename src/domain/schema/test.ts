import * as z from 'zod/mini'
import { comparison } from './comparison.js'
import { execution } from './execution.js'
import { amount, count, maybe, optional } from './parts.js'
import { totals } from './totals.js'

const earlyStopping = z.object({
  /** How often the rule could look at the results before the end. */
  looks: count,
  /** `after` counts cases or, without cases, repetitions. */
  stopped: z.array(z.object({ side: z.string(), behind: z.string(), after: count })),
  /** Executions of each side that were saved. */
  not_run: z.record(z.string(), count),
})

/** How an `ab` test was set up, which is all that its comparison needs beside its executions. */
const experiment = z.object({
  min_pass_rate: amount,
  min_score: z.record(z.string(), amount),
  /** The gates of scores where lower is better. */
  max_score: optional(z.record(z.string(), amount)),
  /** In milliseconds. */
  max_latency: optional(z.object({ p95: optional(amount), first_token_p95: optional(amount) })),
  rank_by: maybe(z.string()),
  margin: amount,
  /** Executions of all sides, if none is stopped. */
  planned: count,
  /** The cases that were planned, in the order of their shuffle. */
  cases: optional(z.array(z.string())),
  /** Executions that were planned of each side on each case. */
  repeat: optional(count),
  /** For each side of an `ab.grid`, the level of each factor. */
  factors: optional(z.record(z.string(), z.record(z.string(), z.string()))),
  /** For each side of `compare`, what it changed, as `gpt-5=gpt-5-mini`, `PROMPT=v2` or `agent=new`. */
  changes: optional(z.record(z.string(), z.array(z.string()))),
  /** For each swapped model, each variable and `agent`: the cases that its changes were seen to meet, and to leave alone. */
  reach: optional(z.record(z.string(), z.object({ met: z.array(z.string()), left: z.array(z.string()) }))),
  /** Present if a search chose what to run. `max_usd` is the most that it could spend, judges included. */
  stop_early: optional(z.object({ max_usd: optional(amount) })),
  /** With `stop_early`: the test gave no `minPassRate`, so a dear side need not run every case to settle it. */
  min_pass_rate_is_default: optional(z.boolean()),
  /**
   * Why no more ran. After `settled` and `max_usd` the rest is unsampled. It is `interrupted` until the
   * experiment has reached an end of its own, and then the rest is missing.
   */
  ended: optional(z.enum(['all_run', 'settled', 'max_usd', 'interrupted'])),
  early_stopping: optional(earlyStopping),
  /** All sides that the test has, in its order, if `--side` left some out. */
  declared_sides: optional(z.array(z.string())),
})

export const test = z.object({
  /** The same across runs and machines. */
  id: z.string(),
  name: z.string(),
  file: z.string(),
  project: z.string(),
  outcome: z.enum(['passed', 'failed', 'skipped']),
  /** The sides of an `ab` test, baseline first. */
  sides: optional(z.array(z.string())),
  experiment: optional(experiment),
  pass_rate: maybe(amount),
  totals,
  executions: z.array(execution),
  comparison: optional(comparison),
})

export type Test = z.infer<typeof test>
export type Experiment = z.infer<typeof experiment>
export type EarlyStopping = z.infer<typeof earlyStopping>
