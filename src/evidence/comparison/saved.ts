import type { FullComparison, UsageRecord } from '../../domain/schema.js'
import { fromNano, toNano } from '../../domain/tally.js'
import { sum } from '../../stats/intervals.js'
import { meanOf } from '../../stats/sample.js'
import type { Side } from '../../verdicts/side.js'
import { billedNanoUsd, steadyNanoUsd } from './steady.js'
import { realUsage, type SavedTrial } from './trials.js'

type Estimates = Pick<FullComparison, 'estimates' | 'cost_unit'>

/** What the executions that a search left out would have cost. */
export function savedByStopping(sides: readonly Side<SavedTrial>[], bet: Estimates): FullComparison['saved'] {
  const cut = sides.filter(({ row }) => row.unsampled > 0)
  if (cut.length === 0) return null
  const known = cut.flatMap((side) => savedOn(side, bet) ?? [])
  return {
    executions: sum(cut.map(({ row }) => row.unsampled)),
    cost_usd: known.length === cut.length ? fromNano(Math.round(sum(known))) : null,
  }
}

/** Further executions would have had no cold start, and would have gone on sharing the cache. */
const warmNanoUsd = (records: UsageRecord[]): number =>
  sum(records.map((record) => Math.min(billedNanoUsd(record), steadyNanoUsd(record))))

function savedOn({ name, row, costs }: Side<SavedTrial>, { estimates, cost_unit }: Estimates): number | undefined {
  const { trials, unsampled } = row
  const [own, judges] = [trials.flatMap((trial) => trial.own), trials.flatMap((trial) => trial.judges)]
  if (trials.length === 0 || realUsage([...own, ...judges]).cost_status !== 'complete') return undefined
  // The few cases that it ran may have been far longer or shorter than the rest.
  const [onItsCases, onAll] = [meanOf(costs.nanoUsd), cost_unit === 'usd' ? estimates[name]?.cost : null]
  const factor = onItsCases && onAll ? toNano(onAll) / onItsCases : 1
  const ownInAll = (warmNanoUsd(own) / trials.length) * factor * (trials.length + unsampled)
  return Math.max(0, ownInAll - warmNanoUsd(own)) + (warmNanoUsd(judges) / trials.length) * unsampled
}
