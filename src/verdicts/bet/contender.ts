import type { Bet } from '../../domain/schema/bet.js'
import { fromNano } from '../../domain/tally.js'
import { sum } from '../../stats/intervals.js'
import { type Figures, mayLack, type Results, SUCCESS } from '../figures.js'
import type { Side } from '../side.js'
import type { Rules } from '../table.js'
import type { ByUnit } from './case-effects.js'
import type { Grid } from './factors.js'

export type Gap = Pick<Results, 'lacking' | 'sampled' | 'lacksTooMuch'>

/** As much of a side as the bet needs. */
export interface Contender {
  name: string
  /** False for a side with failed gates or too much missing. It is no bet, but the bet must still be near it. */
  eligible: boolean
  /** The cases, or else the repetitions, in which it was graded. */
  graded: number
  /** For each of the `figures`. */
  gaps: Gap[]
  /** Its graded results, as they were given, for each of the `figures`. */
  results: ByUnit[]
  /** Of one execution, without judges. `null` if unknown. */
  usd: ByUnit | null
  tokens: ByUnit | null
  /** The mean of one execution's judges, which more certainty has to pay for too. */
  judges: { usd: number; tokens: number }
}

export interface BetTerms {
  margin: number
  figures: Bet['figures']
  factors?: Grid | undefined
}

/** Up to this share, a side that lacks too many results for a verdict can be the bet. */
const MOST_LACKING = 1 / 6

export const isEnoughForBet = (gap: Gap): boolean => !gap.lacksTooMuch || gap.lacking <= MOST_LACKING * gap.sampled

/** A search's default `minPassRate` of 1, the first gate, cannot be met with results missing. It bars only a side that failed. */
function passesGates(side: Side): boolean {
  const isExcused = side.table.rules.min_pass_rate_is_default && side.neverFailed
  return side.gates.slice(isExcused ? 1 : 0).every(({ state }) => state === 'passed')
}

export function contenderOf(side: Side, { deciding }: Figures, judges: Contender['judges']): Contender {
  const { name } = side
  const costs = side.costs.forBet ?? side.costs
  const results = deciding.map((figure) => side.results(figure))
  const hasEnough = results.every(isEnoughForBet)
  return {
    name,
    eligible: passesGates(side) && side.hasPassed && hasEnough,
    graded: side.results(SUCCESS).byUnit.size,
    gaps: results,
    results: results.map(({ byUnit }) => byUnit),
    usd: costs.doubt ? null : new Map([...costs.nanoUsd.byUnit].map(([unit, nano]) => [unit, fromNano(nano)])),
    tokens: costs.tokens.units.length > 0 ? costs.tokens.byUnit : null,
    judges,
  }
}

export const lacksTooMuch = ({ gaps }: Contender): boolean => gaps.some((gap) => gap.lacksTooMuch)

export const shareUnseen = (gap: Gap | undefined): number =>
  gap?.lacksTooMuch && isEnoughForBet(gap) ? gap.lacking / gap.sampled : 0

/**
 * For each side, the share of its results in one figure that counts at the worst. What all sides lack alike, as when a
 * judge now and then gives no score, favours none of them.
 */
export function sharesAtWorst(gaps: readonly (Gap | undefined)[]): number[] {
  // One side's outage must not excuse what another lacks.
  const ordinary = new Set(gaps.flatMap((gap) => (gap && isEnoughForBet(gap) ? gap : [])))
  const allLacking = sum([...ordinary].map(({ lacking }) => lacking))
  const allSampled = sum([...ordinary].map(({ sampled }) => sampled))
  return gaps.map((gap) => {
    if (!gap || !ordinary.has(gap)) return 0
    const usual = (allLacking - gap.lacking) / Math.max(1, allSampled - gap.sampled)
    const beyondUsual = gap.lacking - usual * gap.sampled
    return mayLack(beyondUsual, gap.sampled) ? 0 : beyondUsual / gap.sampled
  })
}

export const betTermsOf = ({ margin, factors }: Rules, { deciding }: Figures): BetTerms => ({
  margin,
  factors,
  figures: deciding.map(({ name, lowerIsBetter }) => ({ score: name, lower_is_better: lowerIsBetter })),
})
