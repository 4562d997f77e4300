import type { Interval } from '../model/schema.js'
import { estimateMean, mean, wilson, withoutRoundingError } from './intervals.js'
import { caseMeans, type Measure, type Trial, valuesOf } from './measures.js'
import { type ByCase, pairedDifference } from './paired.js'

/** One figure of one side. */
export interface Sample {
  /** One value for each execution. */
  values: number[]
  /** The values that are independent of one another: one for each case or, without cases, each execution. */
  units: number[]
  byCase: ByCase | undefined
}

export function sampleOf<T extends Pick<Trial, 'case'>>(trials: readonly T[], measure: Measure<T>): Sample {
  const values = valuesOf(trials, measure)
  if (trials.every((trial) => trial.case === undefined)) return { values, units: values, byCase: undefined }
  const byCase = caseMeans(trials, measure)
  return { values, units: [...byCase.values()], byCase }
}

export const meanOf = ({ units }: Sample): number | null => (units.length > 0 ? mean(units) : null)

/** Sorts sides from best to worst on the cases that they share, so that none gains by missing the hard ones. */
export function bestFirst<Side>(sides: readonly Side[], sampleFor: (side: Side) => Sample): Side[] {
  const samples = sides.map(sampleFor)
  const standings = sides.map((side, at) => {
    const leads = samples.flatMap((other) => leadOver(other, samples[at] as Sample) ?? [])
    return { side, lead: leads.length > 0 ? withoutRoundingError(mean(leads)) : -Number.MAX_VALUE }
  })
  return standings.sort((a, b) => b.lead - a.lead).map(({ side }) => side)
}

function leadOver(other: Sample, sample: Sample): number | undefined {
  const paired = other.byCase && sample.byCase ? pairedDifference(other.byCase, sample.byCase) : null
  if (paired) return paired.mean
  return other.units.length > 0 && sample.units.length > 0 ? mean(sample.units) - mean(other.units) : undefined
}

/** Wilson's interval of a rate. Repetitions of one case count for less the more alike they are. */
export function rateInterval({ values, units }: Sample): Interval | null {
  if (values.length === 0) return null
  const rate = mean(values)
  const { error } = estimateMean(units)
  const effectiveSize = error === 0 ? units.length : (rate * (1 - rate)) / error ** 2
  return wilson(rate, Math.min(values.length, Math.max(units.length, effectiveSize)))
}
