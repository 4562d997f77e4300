import * as z from 'zod/mini'
import { amount, count, maybe, optional } from './parts.js'

/** A side as it would do on all the cases that ran, so that sides that ran different numbers of them compare. */
const estimate = z.object({
  /** For each figure that ranks the sides, in the order of `figures`. `null` if the side has no result. */
  means: z.array(maybe(z.number())),
  /** For each of those means, the cases or, without cases, the executions that it rests on. */
  cases: optional(z.array(count)),
  /** Of one execution, in `cost_unit`. */
  cost: maybe(amount),
  /** Of one execution. Absent if some of its calls lack counts. */
  tokens: optional(amount),
  /** Its chance of being within the margin. `null` if too many of its results are missing. */
  chance: maybe(amount),
})

/** One level of a factor against the factor's first level, over the sides that match in the other factors. */
const effect = z.object({
  /** The difference in each figure that ranks the sides, in the order of `figures`. */
  differences: z.array(maybe(z.number())),
  cost_ratio: maybe(amount),
  /** It is the level that the others are set against. JSON keeps no order of names that are numbers. */
  is_first: z.boolean(),
})

export const bet = z.object({
  /** What to ship today, with its chance of being within the margin on cases like these. It is no proof. */
  best_bet: maybe(z.object({ side: z.string(), chance: amount })),
  /** What it would take to raise the chance of the best bet, whichever side that then is, to `chance`. */
  more_certainty: maybe(z.object({ chance: amount, executions: count, cost: amount })),
  /** The sides that no other beats on both cost and quality, cheapest first. */
  frontier: z.array(z.string()),
  /** What the bet counts as cost: tokens if no side has a price. */
  cost_unit: z.enum(['usd', 'tokens']),
  /** What a side must be within the margin on. `score` is `null` for the success rate. */
  figures: z.array(z.object({ score: maybe(z.string()), lower_is_better: z.boolean() })),
  estimates: z.record(z.string(), estimate),
  /** By factor and level. Empty unless the sides are a grid. */
  factor_effects: z.record(z.string(), z.record(z.string(), effect)),
})

export type Bet = z.infer<typeof bet>
