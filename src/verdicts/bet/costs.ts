import { mean, sum } from '../../stats/intervals.js'
import type { ByUnit } from './case-effects.js'

/** Costs are taken to grow in proportion to length, with the weight of one case that is twice as long as usual. */
const PRIOR_WEIGHT = 1

/** For each case, what the sides that ran it paid, each as a multiple of its mean. */
type Lengths = Map<string, { total: number; sides: number }>

/**
 * Each side's mean cost over all the cases that any side ran. The side with the most cases comes first, and those before
 * each next one show how long the cases are that it did not run.
 */
export function comparableCosts(sides: readonly (ByUnit | null)[]): (number | null)[] {
  const rows = sides.filter((costs): costs is ByUnit => Boolean(costs?.size)).sort((a, b) => b.size - a.size)
  const lengths: Lengths = new Map()
  const means = new Map<ByUnit | null, number>()
  for (const costs of rows) {
    const overAll = meanOverAll(costs, lengths)
    means.set(costs, overAll)
    if (overAll === 0) continue
    for (const [name, cost] of costs) {
      const { total = 0, sides = 0 } = lengths.get(name) ?? {}
      lengths.set(name, { total: total + cost / overAll, sides: sides + 1 })
    }
  }
  return sides.map((costs) => means.get(costs) ?? null)
}

/** The regression estimator of survey sampling. A case that is long for others counts as far as this side's costs follow theirs. */
function meanOverAll(costs: ByUnit, lengths: Lengths): number {
  const shared: { length: number; cost: number }[] = []
  const notRun: number[] = []
  for (const [name, { total, sides }] of lengths) {
    const cost = costs.get(name)
    if (cost === undefined) notRun.push(total / sides)
    else shared.push({ length: total / sides, cost })
  }
  const own = [...costs.values()]
  if (shared.length === 0 || notRun.length === 0) return mean(own)

  const usual = { length: mean(shared.map(({ length }) => length)), cost: mean(shared.map(({ cost }) => cost)) }
  const together = sum(shared.map(({ length, cost }) => (length - usual.length) * (cost - usual.cost)))
  const apart = sum(shared.map(({ length }) => (length - usual.length) ** 2))
  const inProportion = usual.length > 0 ? usual.cost / usual.length : 0
  const fitted = (together + PRIOR_WEIGHT * inProportion) / (apart + PRIOR_WEIGHT)
  // Within these bounds no cost falls below 0.
  const slope = Math.min(Math.max(0, fitted), inProportion)
  return mean([...own, ...notRun.map((length) => usual.cost + slope * (length - usual.length))])
}
