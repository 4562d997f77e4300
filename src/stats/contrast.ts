import type { PassCount } from '../model/pass-rate.js'
import type { Interval } from '../model/schema.js'
import { fisherExact, tooSmallToTell } from './fisher.js'
import { type Estimate, intervalOf, pValueOf, rateDifferenceInterval, sum, welchDifference } from './intervals.js'
import { isSignificant, type PairedDifference, pairedDifference, tooFewCases } from './paired.js'
import type { Sample } from './sample.js'

/** One side's figure minus another's, by the method that fits the data. */
export abstract class Contrast {
  private step: number | undefined

  constructor(
    protected readonly baseline: Sample,
    protected readonly side: Sample,
    protected readonly estimate: Estimate,
    /** The cases that both have or, without cases, the executions of the smaller side. */
    readonly size: number,
  ) {}

  get mean(): number {
    return this.estimate.mean
  }

  get pValue(): number | null {
    return pValueOf(this.estimate)
  }

  /** True if no result of this size could be significant. */
  abstract isTooSmall(alpha: number): boolean

  isSignificant(alpha: number): boolean {
    return !this.isTooSmall(alpha) && (this.pValue ?? 1) < alpha
  }

  interval(alpha?: number): Interval | null {
    return intervalOf(this.estimate, alpha)
  }

  /**
   * The interval for claims that two sides are alike, as it would be with `growth` times the data.
   * Ten ties give a t interval of no width, yet a side that loses one case in ten often shows ten ties.
   * So this one is never narrower than half of the largest loss that could have gone unseen.
   */
  cautiousInterval(alpha: number, growth = 1): Interval | null {
    const { mean, error, freedom } = this.estimate
    const plain = intervalOf({ mean, error: error / Math.sqrt(growth), freedom: freedom * growth }, alpha)
    if (!plain) return null
    const unseenShare = 1 - alpha ** (1 / (this.size * growth))
    const half = Math.max(plain.high - mean, (this.smallestStep() * unseenShare) / 2)
    return { low: mean - half, high: mean + half }
  }

  /** How coarse the figure is: 1 for pass or fail, and next to nothing for a continuous score. */
  private smallestStep(): number {
    if (this.step !== undefined) return this.step
    const levels = Float64Array.from(new Set([...this.baseline.values, ...this.side.values])).sort()
    this.step = levels.reduce((step, level, at) => Math.min(step, (levels[at + 1] ?? level + 1) - level), 1)
    return this.step
  }
}

class PairedContrast extends Contrast {
  declare protected readonly estimate: PairedDifference

  isTooSmall(alpha: number): boolean {
    return tooFewCases(this.size, alpha)
  }

  override isSignificant(alpha: number): boolean {
    return isSignificant(this.estimate, alpha)
  }
}

class WelchContrast extends Contrast {
  isTooSmall(alpha: number): boolean {
    const all = ({ values }: Sample): PassCount => ({ passed: values.length, failed: 0 })
    return tooSmallToTell(all(this.baseline), all(this.side), alpha)
  }
}

const passCount = ({ values }: Sample): PassCount => ({ passed: sum(values), failed: values.length - sum(values) })

class RateContrast extends WelchContrast {
  override get pValue(): number | null {
    return fisherExact(passCount(this.baseline), passCount(this.side))
  }

  override interval(alpha?: number): Interval {
    return this.cautiousInterval(alpha)
  }

  override cautiousInterval(alpha?: number, growth = 1): Interval {
    const rateOf = ({ values }: Sample) => ({ rate: sum(values) / values.length, size: values.length * growth })
    return rateDifferenceInterval(rateOf(this.baseline), rateOf(this.side), alpha)
  }
}

const isPassOrFail = ({ values }: Sample): boolean => values.every((value) => value === 0 || value === 1)

/** With cases, a paired t test. Without, Fisher's test for pass or fail, else Welch's. `null` if nothing compares. */
export function contrast(baseline: Sample, side: Sample): Contrast | null {
  if (baseline.byCase && side.byCase) {
    const paired = pairedDifference(baseline.byCase, side.byCase)
    return paired && new PairedContrast(baseline, side, paired, paired.pairs)
  }
  const estimate = welchDifference(baseline.units, side.units)
  const size = Math.min(baseline.units.length, side.units.length)
  const Method = isPassOrFail(baseline) && isPassOrFail(side) ? RateContrast : WelchContrast
  return estimate && new Method(baseline, side, estimate, size)
}
