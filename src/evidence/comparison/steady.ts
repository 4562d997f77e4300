import type { UsageRecord } from '../../domain/schema.js'
import { toNano } from '../../domain/tally.js'
import { sum } from '../../stats/intervals.js'
import { gradedOf, type Row } from '../../verdicts/table.js'
import type { SavedTrial } from './trials.js'

/** Below this share of a side's bill, the bill is the plainer figure to go by. */
const LEAST_BENT = 0.02

export const billedNanoUsd = ({ estimated_cost_usd }: UsageRecord): number => toNano(estimated_cost_usd ?? 0)

/** What a call would cost if its side ran alone, with a warm cache. */
export const steadyNanoUsd = (record: UsageRecord): number =>
  toNano(record.steady_cost_usd ?? record.estimated_cost_usd ?? 0)

/** Whether what the experiment did to the prompt cache has changed the side's bill, or may have. */
export function isBentByCache(row: Row<SavedTrial>): boolean {
  const records = gradedOf(row).flatMap(({ own }) => own)
  if (records.some(({ steady_cost_usd, cost_status }) => steady_cost_usd === null && cost_status === 'complete'))
    return true
  const billed = sum(records.map(billedNanoUsd))
  return Math.abs(sum(records.map(steadyNanoUsd)) - billed) > LEAST_BENT * billed
}
