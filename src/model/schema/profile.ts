import * as z from 'zod/mini'
import { amount, count, maybe, optional } from './parts.js'

export const partKind = z.enum(['system', 'tools', 'user', 'assistant', 'tool_result', 'media', 'stored'])

/** A share of a call's prompt. The shares are estimates, and add up to the exact total. */
const promptPart = z.object({
  kind: partKind,
  /** The tool that is defined, or that gave the result or the media. */
  name: optional(z.string()),
  tokens: count,
  /** The part of `tokens` that was read from the cache. */
  cached: optional(count),
  /** The part of `tokens` in large tool results that the conversation had sent before. */
  resent: optional(count),
})

/** Why a call paid in full for a prefix that it could have read from the cache. */
const cacheBreak = z.object({
  kind: z.enum(['model', 'system', 'tools', 'messages', 'expired', 'not_requested']),
  /** The earlier model, the tool whose definition or result changed, or the option that changed. */
  name: optional(z.string()),
  /** How it changed. With `not_requested`, the prefix has changed as well. */
  change: optional(z.enum(['added', 'removed', 'edited', 'reordered', 'option'])),
  /** An estimate of the tokens that could have been read. */
  tokens: count,
  /** With `not_requested`: the tokens that an earlier call would first have had to write. */
  unwritten: optional(count),
  /** With `messages`: what this call and later ones did not send, because the history was cut. */
  trimmed: optional(count),
})

export const profileFields = {
  prompt_parts: optional(z.array(promptPart)),
  cache_break: optional(cacheBreak),
  /** The execution had sent the very same request before, and had its answer. */
  repeated: optional(z.boolean()),
  /** The execution later sent the same prompt with other options, such as a higher token limit, and read this much. */
  asked_again: optional(z.object({ cache_read: count })),
  /** The call's key in the transcripts, if they were saved. */
  transcript: optional(z.string()),
}

export const finding = z.object({
  code: z.string(),
  /** A test's id, or `null` for calls outside tests. */
  test: maybe(z.string()),
  /** The side of an `ab` test whose calls these are. */
  side: optional(z.string()),
  message: z.string(),
  /** The tokens concerned, over all executions of the test or the side. */
  tokens: count,
  /** An estimate for this fix alone, or `null` if it cannot be computed. */
  saving_usd: maybe(amount),
})

export type PromptPart = z.infer<typeof promptPart>
export type CacheBreak = z.infer<typeof cacheBreak>
export type Finding = z.infer<typeof finding>
