import type { Evidence, PromptPart, UsageRecord } from '../domain/schema.js'
import { fromNano, toNano } from '../domain/tally.js'
import { promptSize } from '../domain/tokens.js'
import { CallCosts } from '../evidence/call-costs.js'
import { PriceList } from '../pricing/price-list.js'

export interface PartCost {
  /** `unread` is the prompts of calls that have no breakdown, and `fees` is what is not billed by the token. */
  kind: PromptPart['kind'] | 'unread' | 'output' | 'fees'
  name?: string
  tokens: number
  /** The part of `tokens` that was read from the cache. */
  cached: number
  /** `null` if nothing in it was priced. */
  estimated_cost_usd: number | null
  cost_status: 'complete' | 'partial' | 'unavailable'
  true_cost?: UsageRecord['true_cost']
}

const LABELS: Record<PartCost['kind'], string> = {
  system: 'system prompt',
  tools: 'tool definitions',
  user: 'user turns',
  assistant: 'assistant turns',
  tool_result: 'tool results',
  media: 'media',
  stored: 'history held by the vendor',
  unread: 'prompts without a breakdown',
  output: 'output',
  fees: 'fees',
}

export function partLabel({ kind, name }: Pick<PartCost, 'kind' | 'name'>): string {
  if (name === undefined) return LABELS[kind]
  if (kind === 'tools') return `definition of ${name}`
  return kind === 'media' ? `media from ${name}` : `results of ${name}`
}

/** The rates that the evidence was priced with. */
export const savedPrices = ({ pricing, run }: Pick<Evidence, 'pricing' | 'run'>): PriceList =>
  new PriceList(pricing?.rates, run.agent)

const byCost = (a: PartCost, b: PartCost): number =>
  (b.estimated_cost_usd ?? 0) - (a.estimated_cost_usd ?? 0) || b.tokens - a.tokens

/** The tokens and the cost of `records` by kind and tool, the dearest first. The rows add up to the records' totals. */
export function costByPart(records: readonly UsageRecord[], prices: PriceList): PartCost[] {
  const rows = new Map<string, PartCost>()
  for (const record of records) {
    const costs = new CallCosts(record, prices)
    const priced = record.cost_status === 'complete' || record.cost_status === 'partial'
    const add = ({ kind, name, tokens, cached = 0 }: PartTokens, usd: number) => {
      const cost_status = priced ? (record.cost_status as PartCost['cost_status']) : 'unavailable'
      const share = {
        kind,
        name,
        tokens,
        cached,
        estimated_cost_usd: priced ? usd : null,
        cost_status,
        true_cost: record.true_cost,
      }
      addTo(rows, `${kind} ${name ?? ''}`, share)
    }
    const unread: PartTokens = {
      kind: 'unread',
      tokens: promptSize(record.tokens),
      cached: record.tokens.cache_read ?? 0,
    }
    for (const part of record.prompt_parts ?? [unread]) add(part, costs.of(part))
    add({ kind: 'output', tokens: record.tokens.output ?? 0 }, costs.output)
    if (costs.fees > 0) add({ kind: 'fees', tokens: 0 }, costs.fees)
  }
  return finished(rows).filter(({ tokens, kind }) => tokens > 0 || kind === 'fees')
}

/** Joins the rows that `groupOf` gives the same kind and name. Those that it gives nothing are left out. */
export function regroup(
  parts: readonly PartCost[],
  groupOf: (part: PartCost) => Pick<PartCost, 'kind' | 'name'> | undefined,
): PartCost[] {
  const rows = new Map<string, PartCost>()
  for (const part of parts) {
    const group = groupOf(part)
    if (group) addTo(rows, `${group.kind} ${group.name ?? ''}`, { ...part, kind: group.kind, name: group.name })
  }
  return finished(rows)
}

/** One row for all tool definitions, and one for each tool's results. */
export const mainParts = (parts: readonly PartCost[]): PartCost[] =>
  regroup(parts, ({ kind, name }) => (kind === 'tools' ? { kind } : { kind, name }))

type PartTokens = Pick<PartCost, 'kind' | 'name' | 'tokens'> & { cached?: number }

function addTo(rows: Map<string, PartCost>, key: string, share: PartCost): void {
  const row = rows.get(key)
  if (!row) {
    rows.set(key, share)
    return
  }
  row.tokens += share.tokens
  row.cached += share.cached
  if (share.estimated_cost_usd !== null) {
    row.estimated_cost_usd = (row.estimated_cost_usd ?? 0) + share.estimated_cost_usd
  }
  if (row.cost_status === 'complete') row.true_cost = share.true_cost
  else if (share.cost_status !== 'complete' && row.true_cost !== share.true_cost) row.true_cost = 'either'
  if (row.cost_status !== share.cost_status) row.cost_status = 'partial'
}

function finished(rows: Map<string, PartCost>): PartCost[] {
  for (const row of rows.values()) {
    if (row.estimated_cost_usd !== null) row.estimated_cost_usd = fromNano(toNano(row.estimated_cost_usd))
  }
  return [...rows.values()].sort(byCost)
}
