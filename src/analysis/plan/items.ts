import { addKnown } from '../../domain/tokens.js'
import type { Average } from './average.js'
import type { Loan } from './borrow.js'
import type { PlannedCell, PlannedTest } from './suite.js'

/** The executions of one side on one case, or of a file's shared hooks. */
export interface Item extends PlannedCell {
  test?: PlannedTest
  /** The `ab` test's id. It is `null` for plain tests, which are treated as the cases of one experiment. */
  experiment: string | null
  expected: Average | undefined
  /** Its side has not run, so the tokens are those of others. */
  loan?: Loan
  /** The case itself has not run, so the side's others stand for it. */
  isGuessed: boolean
  /** It is a plain test, and none of its file has run. */
  isFromOtherFiles?: boolean
  executions: number
  recorded: number
  /** The executions that would call the vendor. */
  billed: number
  /** Their share of the side's cold starts. */
  cold_usd?: number
}

export function costOf(items: readonly Item[]): number | null {
  const costs = items.map(({ expected, billed, cold_usd = 0 }) =>
    expected?.cost_usd == null ? null : expected.cost_usd * billed + cold_usd,
  )
  const usd = costs.length === 0 ? 0 : costs.reduce(addKnown)
  return usd === null ? null : Number(usd.toFixed(9))
}
