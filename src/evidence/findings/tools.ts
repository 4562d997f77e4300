import { groupBy } from '../../basics/groups.js'
import type { PromptPart, UsageRecord } from '../../model/schema.js'
import { promptSize } from '../../model/tokens.js'
import type { CallCosts } from '../call-costs.js'
import { quoted, type Waste } from './waste.js'

// Below these shares of a test's prompt tokens, a change to the agent is not worth making.
const RESENT_SHARE = 0.2
const UNUSED_SHARE = 0.05
const UNUSED_TOKENS_PER_CALL = 200
const MOST_NAMES = 5

const tokensOf = (shares: readonly Waste[]): number => shares.reduce((sum, { tokens }) => sum + tokens, 0)

const promptTokens = (records: readonly UsageRecord[]): number =>
  records.reduce((sum, { tokens }) => sum + promptSize(tokens), 0)

export function resentResults(records: readonly UsageRecord[]): Waste[] {
  const all: Waste[] = []
  for (const record of records) {
    for (const { name, resent: tokens, cached = 0 } of record.prompt_parts ?? []) {
      if (!tokens) continue
      const message = `A large result of ${name ? quoted(name) : 'a tool'} is sent again on every later turn. Replace it with a short note once the model has read it.`
      const saving = (costs: CallCosts) => costs.of({ tokens, cached: Math.min(cached, tokens) })
      all.push({ code: 'large_tool_result', message, record, tokens, saving })
    }
  }
  const byTool = groupBy(all, ({ message }) => message)
  const least = promptTokens(records) * RESENT_SHARE
  return [...byTool.values()].filter((shares) => shares.length > 1 && tokensOf(shares) >= least).flat()
}

/** The tools that the run called, or may have called in an answer that was not read to its end. */
export function toolsInUse(records: readonly UsageRecord[]): Set<string | undefined> {
  const used = new Set<string | undefined>([undefined])
  for (const { tool_calls = [], prompt_parts = [], finish_reason, usage_gap } of records) {
    for (const name of tool_calls) used.add(name)
    const unread = finish_reason === undefined || usage_gap !== undefined
    for (const { kind, name } of prompt_parts) if (kind !== 'tools' || unread) used.add(name)
  }
  return used
}

export function unusedTools(records: readonly UsageRecord[], used: ReadonlySet<string | undefined>): Waste[] {
  const names = new Set<string>()
  const offers: [UsageRecord, PromptPart][] = []
  for (const record of records) {
    const unused = (record.prompt_parts ?? []).filter(({ name }) => !used.has(name))
    if (unused.length === 0) continue
    const together = { kind: 'tools' as const, tokens: 0, cached: 0 }
    for (const { name = '', tokens, cached = 0 } of unused) {
      names.add(name)
      together.tokens += tokens
      together.cached += cached
    }
    offers.push([record, together])
  }
  if (offers.length === 0) return []

  const message = `No test in this run called ${listOf(names)}. Remove the definitions that the agent does not need.`
  const shares = offers.map(([record, part]) => {
    const saving = (costs: CallCosts) => costs.of(part)
    return { code: 'unused_tools', message, record, tokens: part.tokens, saving }
  })
  const least = Math.max(promptTokens(records) * UNUSED_SHARE, shares.length * UNUSED_TOKENS_PER_CALL)
  return tokensOf(shares) >= least ? shares : []
}

/** The names are in the order of the request, so that tests with the same tools get the same message. */
function listOf(names: ReadonlySet<string>): string {
  const shown = [...names].slice(0, MOST_NAMES).map(quoted).join(', ')
  if (names.size === 1) return `the tool ${shown}`
  return names.size > MOST_NAMES ? `the tools ${shown} and ${names.size - MOST_NAMES} more` : `the tools ${shown}`
}
