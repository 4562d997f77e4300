import type { PromptPart } from '../domain/schema.js'
import type { OutlinedCall } from './outlined-call.js'

/** A tool result of this many tokens is worth following from call to call. */
const LARGE_RESULT = 1000

/** Media that has a name was returned by that tool. */
export const isLargeResult = ({ kind, name }: { kind: string; name?: string }, tokens: number): boolean =>
  tokens >= LARGE_RESULT && (kind === 'tool_result' || (kind === 'media' && name !== undefined))

/** Sums a call's blocks by kind and name, in whole tokens. */
export function partsOf(call: OutlinedCall): PromptPart[] {
  const { read } = call
  const parts = new Map<string, PromptPart>()
  let exactEnd = 0
  let start = 0
  for (const [at, { kind, name }] of call.blocks.entries()) {
    // Rounding the running sum, and not each size, keeps the total exact.
    exactEnd += call.sizes[at] ?? 0
    const end = at === call.blocks.length - 1 ? call.total : Math.min(call.total, Math.round(exactEnd))
    const tokens = end - start
    const key = name === undefined ? kind : `${kind} ${name}`
    let part = parts.get(key)
    if (!part) {
      part = name === undefined ? { kind, tokens: 0 } : { kind, name, tokens: 0 }
      parts.set(key, part)
    }
    part.tokens += tokens
    // A cache holds the start of a prompt.
    if (read > start) part.cached = (part.cached ?? 0) + Math.min(tokens, read - start)
    if (isLargeResult(part, tokens) && at < (call.link?.length ?? 0)) part.resent = (part.resent ?? 0) + tokens
    start = end
  }
  return [...parts.values()]
}
