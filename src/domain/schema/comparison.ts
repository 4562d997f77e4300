import * as z from 'zod/mini'
import { bet } from './bet.js'
import { amount, count, maybe, optional } from './parts.js'
import { totals } from './totals.js'

const interval = z.object({ low: z.number(), high: z.number() })
/** A mean with its 95% interval. */
const difference = z.object({ mean: z.number(), interval: maybe(interval) })

/** Cases or, without cases, repetitions. `run` counts those that have a graded result. */
const coverage = z.object({ planned: count, run: count })
const percentiles = z.object({ p50: amount, p95: amount })

// Each object has the fields that all evidence has, and those that earlier releases did not write.

const side = z.object({
  passed: count,
  failed: count,
  /** Executions that are left out of the pass rate. */
  excluded: count,
  excluded_by: z.record(z.string(), count),
  pass_rate: maybe(amount),
  /** Wilson score interval, 95%. */
  pass_rate_interval: maybe(interval),
  /** The means count live and replayed calls, but no judge's. */
  mean_tokens: maybe(amount),
  mean_cost_usd: maybe(amount),
  /** Student's t interval, 95%. */
  mean_cost_interval: maybe(interval),
  mean_duration_ms: maybe(amount),
  /** All that the side spent, excluded executions too, divided by its passes. */
  cost_per_pass_usd: maybe(amount),
  /** Without judges. */
  totals,
})
const sideQuality = z.object({
  /** Passed over passed, failed and `budget_exhausted`. */
  success_rate: maybe(amount),
  success_interval: maybe(interval),
  scores: z.record(z.string(), difference),
  judge: totals,
  /** The mean cost if the side ran alone, with a warm cache. It is `null` unless the verdicts use it. */
  steady_cost_usd: maybe(amount),
  /** Why the side's cost cannot be compared with another's. */
  cost_doubt: maybe(z.string()),
  /** Those that failed or are inconclusive. */
  failed_gates: z.array(z.string()),
  coverage,
  /** What the agent's user would wait, over the graded executions. */
  latency_ms: maybe(percentiles),
  first_token_ms: maybe(percentiles),
  /**
   * What decided whether the side is within the margin: its lead over the rival and in the figure where the
   * interval reaches lowest. Above zero is better, whichever way the score runs. `figure` is `null` for success.
   */
  lead: maybe(
    z.object({
      over: z.string(),
      figure: maybe(z.string()),
      mean: z.number(),
      interval,
      /** The cases that it rests on. */
      cases: optional(count),
      /** One of the two lacks too many results, and those count against this side. */
      at_worst: optional(z.boolean()),
    }),
  ),
})

const verdict = z.object({
  /** Of the success rates: a paired t test with cases, and Fisher's exact test without. Two-sided, and not corrected. */
  p_value: maybe(amount),
  /** No outcome at this sample size could be significant. */
  sample_too_small: z.boolean(),
  /** This side minus the baseline, per execution. Paired with cases, and Welch's without. */
  token_difference: maybe(difference),
  cost_difference_usd: maybe(difference),
  cheaper: maybe(z.string()),
  /** Why `cheaper` is what it is. */
  reason: z.string(),
})
const qualityVerdict = z.object({
  success_difference: maybe(difference),
  score_differences: z.record(z.string(), z.extend(difference, { p_value: maybe(amount) })),
  /** By the figure that ranks the sides. */
  better: maybe(z.string()),
  /** The p-value below which a difference counts, given the number of sides and of early looks. */
  significance: amount,
  /** Why no side may be called better, whatever the figures say. */
  withheld: maybe(z.string()),
  /** Cases in which both sides have that figure, and those that ran but are left out. `null` without cases. */
  pairs: maybe(z.object({ compared: count, missing: count })),
})

const recommendation = z.object({
  ...bet.shape,
  recommended: maybe(z.string()),
  reason: z.string(),
  coverage,
  /** Roughly how many more cases, or repetitions without cases, would settle what is open. */
  more_needed: maybe(count),
  /** The score that ranks the sides. `null` stands for the success rate. */
  ranked_by: maybe(z.string()),
  /** The best first. */
  ranking: z.array(z.string()),
  /** The cases that ran. `null` without cases. */
  cases: maybe(count),
  /** Some calls were replayed, so the costs are what they would have been. */
  from_recordings: z.boolean(),
  /** How many tests of `compare` are no cases, since no swap met their calls. */
  untouched_tests: optional(count),
  stopped_early: z.array(z.string()),
  /** What early stopping saved, judges included. The cost is an estimate from each side's mean. */
  saved: maybe(z.object({ executions: count, cost_usd: maybe(amount) })),
})

export const comparison = z.object({
  baseline: z.string(),
  sides: z.record(z.string(), z.extend(side, z.partial(sideQuality).shape)),
  against_baseline: z.record(z.string(), z.extend(verdict, z.partial(qualityVerdict).shape)),
  ...z.partial(recommendation).shape,
})

export type Comparison = z.infer<typeof comparison>
export type SideSummary = Comparison['sides'][string]
export type Verdict = Comparison['against_baseline'][string]
export type Difference = z.infer<typeof difference>
export type Interval = z.infer<typeof interval>

/** A comparison as it is built now, with no field left out. */
export type FullComparison = z.infer<typeof recommendation> & {
  baseline: string
  sides: Record<string, FullSide>
  against_baseline: Record<string, FullVerdict>
}
export type FullSide = Required<SideSummary>
export type FullVerdict = Required<Verdict>
