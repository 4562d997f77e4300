import { dollars, integer } from '../basics/numbers.js'
import type { CacheBreak, UsageRecord } from '../domain/schema.js'
import { reachedOutputLimit } from '../evidence/findings/calls.js'

function causeOf({ kind, name, change }: CacheBreak): string {
  switch (kind) {
    case 'model':
      return `model changed from ${name}`
    case 'system':
      return 'system prompt changed'
    case 'tools':
      return name === undefined ? `tools ${change}` : `tool ${name} ${change}`
    case 'messages':
      if (change === 'option') return `${name} changed`
      return `${name === undefined ? 'earlier message' : `result of ${name}`} ${change}`
    case 'expired':
      return 'expired'
    case 'not_requested':
      return 'not requested'
  }
}

/** What sets a call apart: its origin if not live, why its figures fall short, what it did and what it wasted. */
export function recordNotes(record: UsageRecord): string[] {
  const { origin, usage_gap, premium_requests, reported_cost_usd, cost_notes = [] } = record
  const { tool_calls, cache_break, repeated } = record
  const notes: string[] = []
  if (origin !== 'live') notes.push(origin)
  if (usage_gap) notes.push(usage_gap)
  if (premium_requests) notes.push(`premium requests: ${premium_requests}`)
  if (reported_cost_usd !== undefined) notes.push(`reported cost: ${dollars(reported_cost_usd)}`)
  notes.push(...cost_notes)
  if (tool_calls?.length) notes.push(`called ${tool_calls.join(', ')}`)
  if (cache_break) notes.push(`cache missed about ${integer(cache_break.tokens)}: ${causeOf(cache_break)}`)
  if (repeated) notes.push('repeats an earlier request')
  if (reachedOutputLimit(record)) notes.push('cut off')
  if (record.process) notes.push(`made by ${record.process}`)
  if (record.attribution) notes.push('may belong to another execution')
  return notes
}
