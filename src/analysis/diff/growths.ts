import { groupBy } from '../../basics/groups.js'
import type { Rates } from '../../domain/schema.js'
import { toNano } from '../../domain/tally.js'
import { promptSize, tokenSum } from '../../domain/tokens.js'
import { sum } from '../../stats/intervals.js'
import { type Amounts, type Growth, growthOf } from '../../verdicts/usage-noise.js'
import type { WeightedCall } from './calls.js'
import type { Repetition } from './rows.js'
import type { MeasuredRow, UsageFigure } from './usage.js'

export const areReplayed = (...rows: MeasuredRow[]): boolean =>
  rows.every(({ usage }) => usage.calls.every(({ record }) => record.origin === 'replay'))

/** How a row's usage moved, beside its noise. `null` where it has none, or nothing shows it. */
export function growthIn(
  figure: UsageFigure,
  before: MeasuredRow,
  after: MeasuredRow,
  rates: Record<string, Rates>,
): Growth | null {
  const repetitions = before.row.repetitions.length + after.row.repetitions.length
  if (repetitions <= 2 || areReplayed(before, after)) return null
  const amountsIn = (half: MeasuredRow) =>
    amountsOf(half, figure === 'tokens' ? ({ record }) => tokenSum(record.tokens) : evenCosts(half.warmed.calls, rates))
  return growthOf(amountsIn(before), amountsIn(after))
}

function amountsOf({ row, warmed }: MeasuredRow, amountOf: (call: WeightedCall) => number): Amounts {
  const calls = groupBy(warmed.calls, (call) => call.repetition)
  const amountIn = (repetition: Repetition) => sum(calls.get(repetition)?.map(amountOf) ?? [])
  const cases = groupBy(row.repetitions, (each) => each.case)
  return new Map([...cases].map(([name, own]) => [name, own.map(amountIn)]))
}

/**
 * Gives each call's cost in billionths of a dollar, with its prompt at the mean price that the row paid for that model.
 * The first execution fills the cache for the others, and that difference is no noise.
 */
function evenCosts(calls: WeightedCall[], rates: Record<string, Rates>): (call: WeightedCall) => number {
  const outputCost = ({ record }: WeightedCall) =>
    ((record.tokens.output ?? 0) * (rates[record.priced_as ?? '']?.output ?? 0)) / 1e6
  const promptPrices = new Map<string | null, number>()
  for (const [model, own] of groupBy(calls, ({ record }) => record.model)) {
    const paid = sum(own.map((call) => (call.record.estimated_cost_usd ?? 0) - outputCost(call)))
    promptPrices.set(model, paid / Math.max(1, sum(own.map(({ record }) => promptSize(record.tokens)))))
  }
  return (call) => {
    const promptCost = promptSize(call.record.tokens) * (promptPrices.get(call.record.model) ?? 0)
    return Math.max(0, toNano(outputCost(call) + promptCost))
  }
}
