import type { Evidence, PromptPart, UsageRecord } from '../domain/schema.js'
import { fromNano, toNano } from '../domain/tally.js'
import { addKnown, promptSize } from '../domain/tokens.js'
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
export const costByPart = (records: readonly UsageRecord[], prices: PriceList): PartCost[] =>
  addUp(sharesOf(records, prices)).filter(({ tokens, kind }) => tokens > 0 || kind === 'fees')

/** One row for all tool definitions, and one for each tool's results. */
export const mainParts = (parts: readonly PartCost[]): PartCost[] =>
  addUp(parts.map((part) => (part.kind === 'tools' ? { ...part, name: undefined } : part)))

/** One row for each tool, with its definition and its results. */
export const toolParts = (parts: readonly PartCost[]): PartCost[] =>
  addUp(parts.flatMap((part) => (part.name === undefined ? [] : { ...part, kind: 'tools' as const })))

type PartTokens = Pick<PartCost, 'kind' | 'name' | 'tokens'> & { cached?: number }

function* sharesOf(records: readonly UsageRecord[], prices: PriceList): Generator<PartCost> {
  for (const record of records) {
    const { tokens, true_cost } = record
    const costs = new CallCosts(record, prices)
    const cost_status = record.cost_status === 'unpriced' ? 'unavailable' : record.cost_status
    const share = ({ kind, name, tokens, cached = 0 }: PartTokens, usd: number): PartCost => {
      const estimated_cost_usd = cost_status === 'unavailable' ? null : usd
      return { kind, name, tokens, cached, estimated_cost_usd, cost_status, true_cost }
    }
    const unread: PartTokens = { kind: 'unread', tokens: promptSize(tokens), cached: tokens.cache_read ?? 0 }
    for (const part of record.prompt_parts ?? [unread]) yield share(part, costs.of(part))
    yield share({ kind: 'output', tokens: tokens.output ?? 0 }, costs.output)
    if (costs.fees > 0) yield share({ kind: 'fees', tokens: 0 }, costs.fees)
  }
}

/** Joins the parts that have one kind and name. */
function addUp(parts: Iterable<PartCost>): PartCost[] {
  const rows = new Map<string, PartCost>()
  for (const part of parts) {
    const key = `${part.kind} ${part.name ?? ''}`
    const row = rows.get(key)
    if (row) addTo(row, part)
    else rows.set(key, { ...part })
  }
  for (const row of rows.values()) row.estimated_cost_usd &&= fromNano(toNano(row.estimated_cost_usd))
  return [...rows.values()].sort(byCost)
}

function addTo(row: PartCost, part: PartCost): void {
  row.tokens += part.tokens
  row.cached += part.cached
  row.estimated_cost_usd = addKnown(row.estimated_cost_usd, part.estimated_cost_usd)
  if (row.cost_status === 'complete') row.true_cost = part.true_cost
  else if (part.cost_status !== 'complete' && row.true_cost !== part.true_cost) row.true_cost = 'either'
  if (row.cost_status !== part.cost_status) row.cost_status = 'partial'
}
