import type { Totals, UsageRecord } from '../../../model/schema.js'
import { totalsOf } from '../../../model/tally.js'
import { tokenSum } from '../../../model/tokens.js'
import { cost } from '../../figures.js'

/** The calls that stand for a test, an execution or a model: the live ones, else the replayed, else the mocked. */
export interface Shown {
  origin: UsageRecord['origin']
  totals: Totals
  /** Most of its tokens have no price, so the part that has one would make it look cheap. */
  unpriced: boolean
}

const ORIGINS = ['live', 'replay', 'mock'] as const

export function shownOf(records: readonly UsageRecord[]): Shown {
  const origin = ORIGINS.find((each) => records.some((record) => record.origin === each)) ?? 'live'
  const own = records.filter((record) => record.origin === origin)
  const all = totalsOf(own)
  const totals = all.not_billed ?? all
  let unpricedTokens = 0
  for (const record of own) if (record.cost_status === 'unpriced') unpricedTokens += tokenSum(record.tokens)
  return { origin, totals, unpriced: unpricedTokens > tokenSum(totals.tokens) / 2 }
}

export function costText({ origin, totals, unpriced }: Shown): string {
  if (totals.calls === 0) return 'no call'
  if (origin === 'mock') return 'mocked'
  if (unpriced) return 'unpriced'
  return origin === 'replay' && totals.estimated_cost_usd !== null ? `would cost ${cost(totals)}` : cost(totals)
}

/**
 * Gives the amount to sort each item by. One without a figure takes the place that its tokens would have at the
 * others' mean rate, so that a huge unpriced test is not last.
 */
export function costOrder(all: readonly Shown[]): (shown: Shown) => number {
  const hasFigure = ({ origin, totals, unpriced }: Shown) =>
    origin !== 'mock' && !unpriced && totals.estimated_cost_usd !== null
  let usd = 0
  let tokens = 0
  for (const { totals } of all.filter(hasFigure)) {
    usd += totals.estimated_cost_usd ?? 0
    tokens += tokenSum(totals.tokens)
  }
  const rate = usd > 0 && tokens > 0 ? usd / tokens : 1
  return (shown) => {
    if (shown.origin === 'mock') return -1
    return hasFigure(shown) ? (shown.totals.estimated_cost_usd ?? 0) : tokenSum(shown.totals.tokens) * rate
  }
}
