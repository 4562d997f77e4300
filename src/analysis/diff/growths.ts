import { groupBy } from '../../basics/groups.js'
import { splitRecords } from '../../domain/raw.js'
import type { Rates } from '../../domain/schema.js'
import { toNano } from '../../domain/tally.js'
import { promptSize, tokenSum } from '../../domain/tokens.js'
import { mean, sum } from '../../stats/intervals.js'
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

/**
 * The tokens that an execution's first prompt gained, if most cases show that it is the same from run to run. Growth in
 * a few cases would otherwise pass for an agent that now and then runs away.
 */
export function gainInFirstPrompts(before: MeasuredRow, after: MeasuredRow): number {
  const earlier = firstPromptsOf(before)
  const gains = [...firstPromptsOf(after)].flatMap(([name, size]) => {
    const old = earlier.get(name)
    return old === undefined ? [] : size - old
  })
  const areFixed = gains.filter((gain) => gain === 0).length > gains.length / 2
  return areFixed ? mean(gains) : 0
}

/** By case, the mean size of the prompt that the agent sent first. */
function firstPromptsOf({ row }: MeasuredRow): Map<string | undefined, number> {
  const sizes = row.repetitions.flatMap(({ case: name, attempts: [first] }) => {
    const record = first && splitRecords(first).own[0]
    return record && !record.usage_gap && !record.combined ? { name, size: promptSize(record.tokens) } : []
  })
  return new Map(
    [...groupBy(sizes, ({ name }) => name)].map(([name, own]) => [name, mean(own.map(({ size }) => size))]),
  )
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
