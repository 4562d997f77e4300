import { exclusions, integer, percent, plural } from '../basics/numbers.js'
import { countExclusions, isMeasured } from '../model/pass-rate.js'
import type { Experiment } from '../model/schema.js'
import { mean, sum, withoutRoundingError } from './intervals.js'
import { caseMeans, rankingScore, score, success, type Trial, valuesOf } from './measures.js'
import { meanOf, sampleOf } from './sample.js'

export type Gates = Pick<Experiment, 'min_pass_rate' | 'min_score' | 'rank_by'>

/** Why a side fails its `ab` test, each as the rest of a sentence that begins with its name. `all` is every side's. */
export function failedGates(own: readonly Trial[], all: readonly Trial[], gates: Gates): string[] {
  const unusable = whyUnusable(own)
  if (unusable) return [unusable]

  const failed: string[] = []
  const results = valuesOf(own, success)
  if (sum(results) / results.length < gates.min_pass_rate) {
    const tally = `${integer(sum(results))} of ${integer(results.length)}`
    failed.push(`passed ${tally}, below the minPassRate of ${percent(gates.min_pass_rate)}${leftOut(own)}`)
  }
  for (const [name, least] of Object.entries(gates.min_score)) failed.push(...whyBelow(least, name, own, all))
  const ranking = gates.rank_by === null ? null : rankingScore(gates.rank_by, all)
  if (ranking !== null && valuesOf(own, score(ranking, all)).length === 0) failed.push(lacksScore(ranking, 'rankBy'))
  return failed
}

/** A side must not clear its gate by losing or skipping the hard cases, so those count at the other sides' scores. */
function whyBelow(least: number, name: string, own: readonly Trial[], all: readonly Trial[]): string[] {
  const measure = score(name, all)
  const sample = sampleOf(own, measure)
  const ownMean = meanOf(sample)
  if (ownMean === null) return [lacksScore(name, 'minScore')]
  const isBelow = (value: number) => withoutRoundingError(value - least) < 0
  // Rounded down, so that it never reads as the minimum itself.
  const shown = (value: number) => `a mean "${name}" of ${Math.floor(value * 1000 + 1e-9) / 1000}`
  if (isBelow(ownMean)) return [`has ${shown(ownMean)}, below the minScore of ${least}`]

  const ungraded = new Set(own.map((trial) => trial.case).filter((each) => each && !sample.byCase?.has(each)))
  const ofOthers = all.filter((trial) => ungraded.has(trial.case))
  const standIns = [...caseMeans(ofOthers, measure).values()]
  const lacks = `lacks "${name}" in ${plural(standIns.length, 'case')}`
  if (standIns.length > sample.units.length) return [`${lacks}, which leaves too few for minScore`]
  const filled = mean([...sample.units, ...standIns])
  return isBelow(filled)
    ? [`${lacks}; at the other sides' scores it has ${shown(filled)}, below the minScore of ${least}`]
    : []
}

function whyUnusable(own: readonly Trial[]): string | undefined {
  const misses = own.filter(({ failure }) => failure?.kind === 'replay_miss').length
  if (misses > 0) return `had no recording for a call in ${plural(misses, 'execution')}`
  if (!own.some(isMeasured)) return `has no execution that counts${leftOut(own)}`
  const tried = own.filter(({ classification }) => classification !== 'skipped').length
  const lost = own.filter(({ classification }) => classification === 'infra_error').length
  if (lost > tried / 2)
    return `is inconclusive: it lost ${integer(lost)} of ${integer(tried)} executions to infra_error`
  return undefined
}

function leftOut(own: readonly Trial[]): string {
  const excluded = exclusions(countExclusions(own.filter((trial) => !isMeasured(trial))))
  return excluded && ` (left out: ${excluded})`
}

const lacksScore = (name: string, option: string): string =>
  `has no score "${name}", which ${option} names; give it with usage.score`
