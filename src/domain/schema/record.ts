import * as z from 'zod/mini'
import { amount, count, maybe, optional } from './parts.js'
import { profileFields } from './profile.js'
import { costStatus, tokens, trueCost } from './totals.js'

export const record = z.object({
  /** The model that the API reported or, failing that, the requested one. */
  model: maybe(z.string()),
  requested_model: maybe(z.string()),
  /** The model that the code asked for, where `compare --swap` sent the request to `requested_model` instead. */
  swapped_from: optional(z.string()),
  tokens,
  origin: z.enum(['live', 'replay', 'mock']),
  /** The vendor's id for the answer, or the one given to `usage.record`. */
  id: optional(z.string()),
  /** The wire format or agent SDK. Absent for `usage.record`. */
  api: optional(z.string()),
  /** Who billed the call, where its public host or its path shows that. */
  vendor: optional(z.string()),
  /** The region that the call was pinned to. */
  region: optional(z.string()),
  loopback: optional(z.boolean()),
  /** Why the counts are missing or may fall short. */
  usage_gap: optional(
    z.enum([
      'no_answer',
      'abandoned',
      'network_error',
      'unreported',
      'oversized',
      'queued',
      'vendor_error',
      'unmetered',
      'damaged_journal',
    ]),
  ),
  /** The unmetered program had no vendor's key in its environment. It may still find one in a file. */
  keyless: optional(z.boolean()),
  /** A total from the vendor shows that a `null` cache count hides nothing. */
  counts_complete: optional(z.boolean()),
  /** The counts add up several prompts. */
  combined: optional(z.boolean()),
  /** An agent SDK gave only the sum of several calls' output. The sum is exact, but its split among them is not. */
  output_shared: optional(z.boolean()),
  /** The part of `cache_write` that is kept for an hour. */
  cache_write_1h: optional(count),
  /** The part of `output` that was reasoning. */
  reasoning_tokens: optional(count),
  /** The parts of the counters that are priced apart, under the names of their rates. */
  media: optional(
    z.object({
      audio_input: optional(count),
      audio_output: optional(count),
      audio_cache_read: optional(count),
      image_input: optional(count),
      image_output: optional(count),
    }),
  ),
  web_searches: optional(count),
  service_tier: optional(z.string()),
  /** Charges that no rate can express, such as a hosted tool's fee. */
  other_charges: optional(z.array(z.string())),
  /** One of `other_charges` that stands for tokens which the counters may leave out. */
  uncounted: optional(z.string()),
  /** Why the vendor may not have billed these tokens. */
  may_be_unbilled: optional(z.string()),
  premium_requests: optional(amount),
  started_at: optional(z.string()),
  /** From sending the request to the answer's headers. */
  first_byte_ms: optional(amount),
  /** From sending the request to the first text, reasoning or tool call of a streamed answer. */
  first_token_ms: optional(amount),
  duration_ms: optional(amount),
  /** How long the call waited for its turn before `started_at`. It is in none of the other times. */
  waited_ms: optional(amount),
  /** Why the model stopped, in the vendor's own word. */
  finish_reason: optional(z.string()),
  /** The names of the tools that the answer called. */
  tool_calls: optional(z.array(z.string())),
  /** The program that made the call, if that was not the test's own thread. */
  process: optional(z.string()),
  /** The call may belong to another execution than the one that holds it. */
  attribution: optional(z.literal('uncertain')),
  /** What the answer itself says that it cost. It never replaces the estimate. */
  reported_cost_usd: optional(amount),
  ...profileFields,
  /** The price entry that was used. */
  priced_as: maybe(z.string()),
  estimated_cost_usd: maybe(amount),
  cost_status: costStatus,
  /** Why a `partial` estimate is partial. */
  cost_notes: optional(z.array(z.string())),
  true_cost: trueCost,
  /** The cost with the counts in `steady`, or `null` if the rates do not cover them. */
  steady_cost_usd: optional(maybe(amount)),
})

export type UsageRecord = z.infer<typeof record>
