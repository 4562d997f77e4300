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
  /** Only in evidence from 0.2.0, which derived its savings from these two. */
  unwritten: optional(count),
  trimmed: optional(count),
})

const fixName = z.enum([
  'model',
  'tools',
  'order',
  'system',
  'option',
  'messages',
  'wait',
  'marker',
  'result',
  'unused',
])

/** What a call's prompt would count for after some fixes, by a model of the vendor's cache. */
const ifFixed = z.object({
  fixes: z.array(fixName),
  /** A number that the calls of one agent share within a run. A fix to its code reaches all of them. */
  agent: count,
  /** With `result`: the tool whose results are replaced. */
  name: optional(z.string()),
  /** With `unused`: how many of the call's tools are removed. */
  tools: optional(count),
  /** With `marker`: the newest message is marked as well. */
  newest: optional(z.boolean()),
  /** With `model`: the model that would answer. */
  model: optional(z.string()),
  tokens: z.object({ input: count, cache_write: maybe(count), cache_read: maybe(count) }),
})

export const profileFields = {
  prompt_parts: optional(z.array(promptPart)),
  cache_break: optional(cacheBreak),
  if_fixed: optional(z.array(ifFixed)),
  /** In an experiment: its prompt's counts if its side ran alone, and with the prefix of all its cases cached. */
  steady: optional(
    z.object({ input: count, cache_write: maybe(count), cache_read: count, cache_write_1h: optional(count) }),
  ),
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
export type FixName = z.infer<typeof fixName>
export type IfFixed = z.infer<typeof ifFixed>
export type Finding = z.infer<typeof finding>
