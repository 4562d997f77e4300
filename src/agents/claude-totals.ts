import { count, type Json, object, text } from '../basics/json.js'
import type { RawRecord } from '../domain/raw.js'
import { COUNTERS, promptSize, tokenSum } from '../domain/tokens.js'

export type ReportedCall = Omit<RawRecord, 'origin' | 'api'>

const FIELDS = {
  input: 'inputTokens',
  output: 'outputTokens',
  cache_write: 'cacheCreationInputTokens',
  cache_read: 'cacheReadInputTokens',
  cache_write_1h: 'cacheCreationEphemeral1hInputTokens',
  web_searches: 'webSearchRequests',
} as const
const EXTRAS = ['cache_write_1h', 'web_searches'] as const

/** What each model used between two readings of `modelUsage`, which is a running total. */
export function usedBetween(before: Json, after: Json): ReportedCall[] {
  const at = (totals: Json, key: string, name: keyof typeof FIELDS) => count(object(totals[key])[FIELDS[name]]) ?? 0
  const wasReset = Object.keys(before).some((key) =>
    COUNTERS.some((name) => at(after, key, name) < at(before, key, name)),
  )
  const used = Object.keys(after).map((key): ReportedCall => {
    const since = (name: keyof typeof FIELDS) =>
      Math.max(0, at(after, key, name) - (wasReset ? 0 : at(before, key, name)))
    return {
      model: text(object(after[key]).canonicalModel) ?? key.replace(/\[\w+\]$/, ''),
      requested_model: key,
      tokens: {
        input: since('input'),
        output: since('output'),
        cache_write: since('cache_write'),
        cache_read: since('cache_read'),
      },
      cache_write_1h: since('cache_write_1h') || undefined,
      web_searches: since('web_searches') || undefined,
    }
  })
  return used.filter(({ tokens }) => tokenSum(tokens) > 0)
}

/** The totals that a call is part of. The API may name a model differently, so its counts decide what its name cannot. */
export function totalsContaining(call: ReportedCall, totals: readonly ReportedCall[]): ReportedCall | undefined {
  const name = call.model ?? ''
  const roomy = totals.filter(({ tokens }) => promptSize(tokens) >= promptSize(call.tokens))
  return (
    totals.find(({ model, requested_model }) => model === name || requested_model === name) ??
    roomy.find(({ model, requested_model }) => (model && name.includes(model)) || requested_model?.includes(name)) ??
    roomy[0]
  )
}

/** What `total` holds beyond `calls`. Nothing if it falls short of them, as it can after a crash. */
export function remainder(total: ReportedCall, calls: readonly ReportedCall[]): ReportedCall | undefined {
  const rest = { ...total, tokens: { ...total.tokens } }
  for (const call of calls) {
    for (const name of COUNTERS) rest.tokens[name] = (rest.tokens[name] ?? 0) - (call.tokens[name] ?? 0)
    for (const name of EXTRAS) rest[name] = Math.max(0, (rest[name] ?? 0) - (call[name] ?? 0)) || undefined
  }
  return COUNTERS.some((name) => (rest.tokens[name] ?? 0) < 0) ? undefined : rest
}

export function withRemainder(call: ReportedCall, rest: ReportedCall): ReportedCall {
  const joined = { ...call, tokens: { ...call.tokens, output: (call.tokens.output ?? 0) + (rest.tokens.output ?? 0) } }
  for (const name of EXTRAS) joined[name] = (call[name] ?? 0) + (rest[name] ?? 0) || undefined
  return joined
}
