import * as z from 'zod/mini'
import { amount, count, optional } from './parts.js'
import { record, type UsageRecord } from './record.js'
import { type Totals, totals } from './totals.js'

const rejection = z.object({
  status: count,
  /** The one that was asked for. */
  model: optional(z.string()),
  /** A mock or a server of the suite's own gave it. */
  staged: optional(z.boolean()),
  started_at: z.string(),
  /** From sending the request to the vendor's answer. */
  duration_ms: optional(amount),
  /** How long it had waited for its turn before it was sent. */
  waited_ms: optional(amount),
  /** How long the vendor asked its caller to wait. */
  retry_after_ms: optional(amount),
  /** The key of its prompt in the transcripts, if they were saved. */
  transcript: optional(z.string()),
})

export interface Session {
  name: string
  /** A judge counts in totals and the run cap, but not in budgets, matchers or a side's cost. */
  role?: 'judge'
  /** The session's own calls. */
  records: UsageRecord[]
  /** Attempts that the vendor turned down, which are not usage. */
  rejected?: Rejection[]
  children: Session[]
  /** Inclusive of `children`: never add a parent to a child. */
  totals: Totals
}

export const sessionFields = {
  name: z.string(),
  role: optional(z.literal('judge')),
  records: z.array(record),
  rejected: optional(z.array(rejection)),
  children: z.array(z.lazy((): z.ZodMiniType<Session> => session)),
  totals,
}
const session: z.ZodMiniType<Session> = z.object(sessionFields)

export type Rejection = z.infer<typeof rejection>
