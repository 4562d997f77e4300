import { integer } from '../basics/numbers.js'
import { recordsOfAll } from '../domain/raw.js'
import type { CacheBreak, Session, UsageRecord } from '../domain/schema.js'
import { PriceList } from '../pricing/price-list.js'
import { costByPart, mainParts, partLabel } from './cost-by-part.js'

/** Tokens per execution in two runs. */
export interface GrownPart {
  label: string
  before: number
  after: number
  /** These tokens are in other rows too. They were paid for in full where the cache could have served them. */
  cache_miss?: true
}

const MISSES: Record<CacheBreak['kind'], string> = {
  model: 'cache misses from a changed model',
  system: 'cache misses from a changed system prompt',
  tools: 'cache misses from changed tools',
  messages: 'cache misses from rewritten history',
  expired: 'cache misses from an expired cache',
  not_requested: 'cache misses from not asking for a cache',
}

/** Growth below this share of the largest is left out of a description. */
const WORTH_A_MENTION = 0.1
const MOST_MENTIONS = 3

/** What grew between two runs' executions of one test, the largest growth first. Mocked calls are left out. */
export function whyItGrew(before: readonly Session[], after: readonly Session[]): GrownPart[] {
  const recordsIn = (sessions: readonly Session[]) => recordsOfAll(sessions).filter(({ origin }) => origin !== 'mock')
  const runs = { before: recordsIn(before), after: recordsIn(after) }
  const executions = { before: before.length, after: after.length }
  // Against a run that has no breakdown, every part would seem to be new.
  const comparable = Object.values(runs).every((records) => records.length === 0 || records.some(hasParts))

  const rows = new Map<string, GrownPart>()
  for (const run of ['before', 'after'] as const) {
    const add = (label: string, tokens: number, cache_miss?: true) => {
      const row = rows.get(label) ?? { label, before: 0, after: 0, cache_miss }
      row[run] += tokens / executions[run]
      rows.set(label, row)
    }
    for (const part of mainParts(costByPart(runs[run], new PriceList()))) {
      add(comparable || part.kind === 'output' ? partLabel(part) : 'prompts', part.tokens)
    }
    for (const { cache_break } of comparable ? runs[run] : []) {
      if (cache_break) add(MISSES[cache_break.kind], cache_break.tokens, true)
    }
  }
  return [...rows.values()].filter((row) => growthOf(row) >= 1).sort((a, b) => growthOf(b) - growthOf(a))
}

const hasParts = ({ prompt_parts }: UsageRecord): boolean => prompt_parts !== undefined

const growthOf = ({ before, after }: GrownPart): number => after - before

/** For example `results of search +24,051 tokens, output +3,000`. Empty if nothing grew. */
export function describeGrowth(rows: readonly GrownPart[]): string {
  const least = rows.reduce((most, row) => Math.max(most, growthOf(row)), 0) * WORTH_A_MENTION
  const shown = rows.filter((row) => growthOf(row) >= least).slice(0, MOST_MENTIONS)
  return shown.map((row, at) => `${row.label} +${integer(growthOf(row))}${at === 0 ? ' tokens' : ''}`).join(', ')
}
