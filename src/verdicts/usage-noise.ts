import { SIGNIFICANCE } from '../stats/fisher.js'
import { estimateMean, mean, sum } from '../stats/intervals.js'
import { twoSidedTail } from '../stats/student.js'

/** What each execution of a test used, by case. */
export type Amounts = ReadonlyMap<string | undefined, readonly number[]>

/** How a test's usage moved between two runs. It is in logarithms, so that large and small cases count alike. */
export interface Growth {
  mean: number
  /** Of one execution, between runs of the same code. */
  variance: number
  freedom: number
  /** Turns `variance` into that of `mean`. */
  scale: number
  /** `variance` is the least of so many estimates, each of which could be small by luck. */
  fits: number
}

/** `null` where nothing shows how much usage varies: with one execution in each run. */
export function growthOf(before: Amounts, after: Amounts): Growth | null {
  const cases = [...after].flatMap(([name, later]) => {
    const earlier = before.get(name)
    return earlier ? { earlier: earlier.map(Math.log1p), later: later.map(Math.log1p) } : []
  })
  const changes = cases.map(({ earlier, later }) => mean(later) - mean(earlier))
  const scale = sum(cases.map(({ earlier, later }) => 1 / earlier.length + 1 / later.length)) / cases.length ** 2
  const repeated = pooled(cases.flatMap(({ earlier, later }) => [spreadOf(earlier), spreadOf(later)]))
  if (repeated.freedom > 0) return { mean: mean(changes), ...repeated, scale, fits: 1 }
  if (cases.length < 2) return null
  // Without repetitions, all that shows the noise is how unevenly the cases changed, by a factor or by an amount.
  const byFactor = spreadOf(changes)
  const even = { mean: mean(changes), variance: byFactor.variance / 2, freedom: byFactor.freedom, scale, fits: 1 }
  // Two cases too often fit one of the two by luck.
  if (cases.length === 2) return even
  const sizes = cases.map(({ earlier, later }) => ({ before: Math.exp(mean(earlier)), after: Math.exp(mean(later)) }))
  const byAmount = spreadOf(changesBeyondAddition(sizes))
  return { ...even, variance: Math.min(even.variance, byAmount.variance / 2), fits: 2 }
}

/** A longer prompt adds the same to each case, which is a large factor for a small case. This is what remains beside that. */
function changesBeyondAddition(sizes: readonly { before: number; after: number }[]): number[] {
  // Noise grows with a case's size, so small cases show the amount best.
  const weights = sizes.map(({ before, after }) => 1 / (before + after) ** 2)
  const weighted = sizes.map(({ before, after }, at) => (after - before) * (weights[at] as number))
  const added = Math.max(0, sum(weighted) / sum(weights))
  return sizes.map(({ before, after }) => Math.log(after / (before + added)))
}

type Spread = Pick<Growth, 'variance' | 'freedom'>

function spreadOf(values: readonly number[]): Spread {
  const { error, freedom } = estimateMean(values)
  return { variance: error ** 2 * values.length, freedom }
}

function pooled(spreads: readonly Spread[]): Spread {
  const freedom = sum(spreads.map((spread) => spread.freedom))
  return { variance: sum(spreads.map((spread) => spread.variance * spread.freedom)) / Math.max(1, freedom), freedom }
}

/** What the other tests add to what is known of one test's noise. It is little, since tests differ. */
const MOST_BORROWED_FREEDOM = 2
const NO_VARIANCE = 1e-20
/** Tokens and cost. */
const FIGURES = 2

/** Tells growth from noise in one figure of usage, with half of the gate's 5% for both figures of all tests. */
export class UsageNoise {
  private readonly ofSuite: Spread
  private readonly level: number

  /** `looks` is how many ways of counting the same usage share that level. */
  constructor(
    private readonly growths: readonly Growth[],
    looks = 1,
  ) {
    this.ofSuite = pooled(growths)
    const comparisons = growths.length > 1 ? growths.length + 1 : 1
    this.level = SIGNIFICANCE / 2 / FIGURES / comparisons / looks
  }

  isBeyond(growth: Growth): boolean {
    const freedom = Math.min(this.ofSuite.freedom, growth.freedom + MOST_BORROWED_FREEDOM)
    return this.tailOf(growth.mean, this.varianceOf(growth), freedom) < this.level / growth.fits
  }

  /** Whether the tests grew together, although none may show it alone. */
  isBeyondOverall(): boolean {
    const { growths } = this
    if (growths.length < 2) return false
    // Each counts by its precision, so that a small or noisy test neither hides the others' growth nor passes for it.
    const weights = growths.map((growth) => 1 / Math.max(NO_VARIANCE / 2, this.varianceOf(growth)))
    const together = sum(growths.map((growth, at) => growth.mean * (weights[at] as number))) / sum(weights)
    return this.tailOf(together, 1 / sum(weights), this.ofSuite.freedom) < this.level
  }

  /** A few executions can agree by luck, as when each took one turn, so no test counts as steadier than its suite. */
  private varianceOf({ variance, scale }: Growth): number {
    return Math.max(variance, this.ofSuite.variance) * scale
  }

  /** The chance of so much growth by luck. */
  private tailOf(growth: number, variance: number, freedom: number): number {
    if (variance < NO_VARIANCE) return 0
    return growth > 0 ? twoSidedTail(growth / Math.sqrt(variance), freedom) / 2 : 1
  }
}
