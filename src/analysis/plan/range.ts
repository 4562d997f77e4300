import { groupBy } from '../../basics/groups.js'
import { estimateMean, intervalOf, mean, sum } from '../../stats/intervals.js'
import { averageOf } from './average.js'
import { costOf, type Item } from './items.js'

/** The range is meant to miss the bill in at most this share of pilots. */
const RANGE_ALPHA = 0.05

/** A doubt about the cache that is below this share of the forecast needs no range of its own. */
export const NOTABLE = 0.1

/**
 * Each experiment adds a margin, which comes from how much the cases that ran differ in cost.
 * The cache may save `unsure` dollars more than it was seen to.
 */
export function rangeOf(usd: number, unsure: number, items: readonly Item[]): { low: number; high: number } | null {
  const ofTests = items.filter(({ test, expected }) => test && expected)
  const margins = [...groupBy(ofTests, ({ experiment }) => experiment).values()].map(marginOf)
  if (margins.includes(null) || (margins.every((margin) => margin === 0) && unsure <= NOTABLE * usd)) return null
  // The cache may still be warm, as after a pilot, or a slow side may start cold in more than its share of lanes.
  const margin = Math.hypot(...(margins as number[])) + coldOf(items)
  return {
    low: Number(Math.max(0, (usd - margin) * (1 - unsure / usd)).toFixed(9)),
    high: Number((usd + margin).toFixed(9)),
  }
}

const coldOf = (items: readonly Item[]): number => sum(items.map(({ cold_usd = 0 }) => cold_usd))

/** In dollars. It is `null` where too little has run to say. */
function marginOf(items: readonly Item[]): number | null {
  const usd = (costOf(items) ?? 0) - coldOf(items)
  const costs = sampledCosts(items)
  if (!costs || usd === 0) return 0
  const interval = costs.length > 1 && intervalOf(estimateMean(costs), RANGE_ALPHA)
  if (!interval) return null
  return (usd * (interval.high - interval.low)) / 2 / mean(costs)
}

/** What each case that ran cost on all sides, if others did not run. Without cases, the repetitions serve. */
function sampledCosts(items: readonly Item[]): number[] | undefined {
  const [first] = items
  if (first?.experiment != null && first.case === undefined) {
    const ran = Math.min(...items.map(({ expected }) => expected?.sessions.length ?? 0))
    const costAt = (at: number) =>
      sum(
        items.map(
          ({ expected }) => averageOf({ sessions: expected?.sessions.slice(at, at + 1) ?? [], count: 1 }).cost_usd ?? 0,
        ),
      )
    return ran < first.executions ? Array.from({ length: ran }, (_, at) => costAt(at)) : undefined
  }
  const cases = [...groupBy(items, (item) => item.case ?? item.test?.id).values()]
  const ran = cases.filter((own) => own.some(({ isGuessed }) => !isGuessed))
  return ran.length < cases.length
    ? ran.map((own) => sum(own.map(({ expected }) => expected?.cost_usd ?? 0)))
    : undefined
}
