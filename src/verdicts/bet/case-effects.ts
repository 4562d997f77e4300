import { mean, sum } from '../../stats/intervals.js'

/** One number for each independent unit: a case by its name or, without cases, a repetition by its number. */
export type ByUnit = ReadonlyMap<string, number>

/** What a side's own results say about its mean. */
export interface Measurement {
  /** Over all the cases that any side ran: raised if its own were the hard ones. */
  mean: number
  /** Of that mean, as far as it bears on differences between sides. */
  variance: number
  /** Of one case, apart from how hard the case is. */
  noise: number
}

/** A side's noise is judged as if it had also run this many cases with the noise of all sides. */
const POOLED_CASES = 6
/** Ten close results do not show that the next cannot be a disaster, so every side is taken to have had one this far off. */
const UNSEEN_SURPRISE = 0.5

/** How results vary: from case to case for all sides alike, and from side to side within a case. */
interface Spread {
  ofCases: number
  noise: number
}

/** For each case, how far the sides that ran it lay from their own means. */
class Difficulties {
  readonly cases = new Map<string, { total: number; sides: number }>()

  constructor(private readonly spread: Spread) {}

  private add(results: ByUnit, centre: number): void {
    for (const [name, value] of results) {
      const known = this.cases.get(name)
      if (!known) this.cases.set(name, { total: value - centre, sides: 1 })
      else {
        known.total += value - centre
        known.sides++
      }
    }
  }

  /** Takes in a side, and gives its mean with the effects of its cases taken out. */
  fit(results: ByUnit): number {
    let total = 0
    for (const [name, value] of results) total += value - this.effectOf(name)
    this.add(results, total / results.size)
    return total / results.size
  }

  /** Nearer to zero the fewer sides vouch for it. */
  effectOf(name: string): number {
    const { total = 0, sides = 0 } = this.cases.get(name) ?? {}
    return (total * this.doubtAfter(sides)) / this.spread.noise
  }

  /** The variance of a case's effect once so many sides have run it. */
  doubtAfter(sides: number): number {
    const { ofCases, noise } = this.spread
    return (ofCases * noise) / (noise + sides * ofCases)
  }
}

/**
 * Fits result = side + case + noise. The side with the most cases comes first, and each next one is corrected by what
 * those before it show about its cases. That is the exact fit when all work through one order (Anderson, 1957).
 * A side without results gets `undefined`.
 */
export function measure(sides: readonly (ByUnit | null)[]): (Measurement | undefined)[] {
  const rows = sides.filter((results): results is ByUnit => Boolean(results?.size)).sort((a, b) => b.size - a.size)
  const spread = spreadOf(rows)
  const difficulties = new Difficulties(spread)
  const centres = rows.map((results) => difficulties.fit(results))

  const measured = new Map<ByUnit | null, Measurement>()
  // What stays unknown about the cases that only the sides before this one ran.
  let unshared = 0
  rows.forEach((results, at) => {
    const centre = centres[at] as number
    const before = rows[at - 1] ?? results
    unshared += difficulties.doubtAfter(at) * (1 / results.size - 1 / before.size)
    const noise = noiseOf(results, centre, difficulties, spread)
    measured.set(results, { mean: centre, variance: noise / results.size + unshared, noise })
  })
  return sides.map((results) => measured.get(results))
}

function noiseOf(results: ByUnit, centre: number, difficulties: Difficulties, pooled: Spread): number {
  let squares = 0
  for (const [name, value] of results) {
    const doubt = difficulties.doubtAfter(difficulties.cases.get(name)?.sides ?? 0)
    squares += (value - centre - difficulties.effectOf(name)) ** 2 + doubt
  }
  const seen = (squares + POOLED_CASES * pooled.noise) / (results.size - 1 + POOLED_CASES)
  return seen + UNSEEN_SURPRISE ** 2 / results.size
}

/** Keeps equal results from a division by zero. */
const LEAST_NOISE = 1e-9

/** By analysis of variance. */
function spreadOf(rows: readonly ByUnit[]): Spread {
  const exact = new Difficulties({ ofCases: 1, noise: LEAST_NOISE })
  const centres = rows.map((results) => exact.fit(results))
  let withinSides = 0
  let withinCases = 0
  rows.forEach((results, at) => {
    const own = mean([...results.values()])
    for (const [name, value] of results) {
      withinSides += (value - own) ** 2
      withinCases += (value - (centres[at] as number) - exact.effectOf(name)) ** 2
    }
  })
  const freedom = sum(rows.map(({ size }) => size - 1))
  const freedomWithin = freedom - (exact.cases.size - 1)
  const all = withinSides / Math.max(1, freedom)
  const noise = Math.max(LEAST_NOISE, freedomWithin > 0 ? Math.min(all, withinCases / freedomWithin) : all)
  return { ofCases: Math.max(0, all - noise), noise }
}
