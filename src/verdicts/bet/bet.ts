import type { Bet } from '../../domain/schema/bet.js'
import { mean, sum, withoutRoundingError } from '../../stats/intervals.js'
import { type BetTerms, type Contender, lacksTooMuch } from './contender.js'
import { factorsOf, type Pair, pairsOf } from './factors.js'
import { hasUnseen, Odds, type Outlook, outlookOf, type SideEstimate, varianceAfter } from './outlook.js'

/** The side to ship on what is known, how sure that is, and what the alternatives offer. */
export function betOn(contenders: readonly Contender[], terms: BetTerms): Bet {
  const outlook = outlookOf(contenders, terms)
  const odds = new Odds(outlook)
  const chances = odds.statedChances()
  const estimates = outlook.sides.map((side, at) => {
    const isFairSample = side.eligible || !lacksTooMuch(contenders[at] as Contender)
    const chance = side.units > 0 && isFairSample ? rounded(chances[at] ?? 0) : null
    const cases = contenders[at]?.results.map(({ size }) => size)
    return [side.name, { means: meansOf(side), cases, cost: side.cost, chance }] as const
  })
  const { bestBet } = odds
  return {
    best_bet: bestBet && { ...bestBet, chance: rounded(bestBet.chance) },
    more_certainty: hasUnseen(outlook) ? null : moreCertainty(outlook, odds),
    frontier: frontierOf(outlook.sides, terms),
    cost_unit: outlook.costUnit,
    figures: terms.figures,
    estimates: Object.fromEntries(estimates),
    factor_effects: factorEffects(outlook.sides, terms),
  }
}

/** Down, but never so that it reads as certain either way. */
const rounded = (chance: number): number => Math.min(0.999, Math.max(0.001, Math.floor(chance * 1000) / 1000))

const meansOf = ({ measurements }: SideEstimate): (number | null)[] =>
  measurements.map((measured) => (measured ? Math.min(1, Math.max(0, measured.mean)) : null))

function frontierOf(sides: readonly SideEstimate[], { figures }: BetTerms): string[] {
  const placed = sides.flatMap((side) => {
    const means = meansOf(side)
    if (side.cost === null || !means.every((value) => value !== null)) return []
    const merits = means.map((value, at) => (figures[at]?.lower_is_better ? -value : value))
    return { name: side.name, cost: side.cost, merits }
  })
  type Placed = (typeof placed)[number]
  const beats = (a: Placed, b: Placed) => {
    const leads = [b.cost - a.cost, ...a.merits.map((merit, at) => merit - (b.merits[at] ?? 0))].map(
      withoutRoundingError,
    )
    return leads.every((lead) => lead >= 0) && leads.some((lead) => lead > 0)
  }
  const unbeaten = placed.filter((side) => !placed.some((other) => beats(other, side)))
  return unbeaten.sort((a, b) => a.cost - b.cost).map(({ name }) => name)
}

function factorEffects(sides: readonly SideEstimate[], { factors, figures }: BetTerms): Bet['factor_effects'] {
  const names = sides.map(({ name }) => name)
  const means = sides.map(meansOf)
  const byFigure = figures.map((_, at) => means.map((own) => own[at] ?? null))
  const costs = sides.map(({ cost }) => cost)
  const all = factorsOf(names, factors)
  const effects = all.map((factor) => {
    const levels = pairsOf(factor, all).map((pairs, at) => {
      const differences = byFigure.map((values) => againstFirst(values, pairs, (own, first) => own - first))
      const cost_ratio = againstFirst(costs, pairs, (own, first) => (first > 0 ? own / first : null))
      return [factor.levels[at] as string, { differences, cost_ratio, is_first: at === 0 }] as const
    })
    return [factor.name, Object.fromEntries(levels)] as const
  })
  return Object.fromEntries(effects)
}

/** Compares the means of the pairs in which both values are known. */
function againstFirst(
  values: (number | null)[],
  pairs: Pair[],
  compare: (own: number, first: number) => number | null,
) {
  const known = pairs.filter((pair) => pair.every((side) => values[side] !== null))
  const meanOf = (place: 0 | 1) => mean(known.map((pair) => values[pair[place]] ?? 0))
  return known.length > 0 ? compare(meanOf(0), meanOf(1)) : null
}

const CHANCES_TO_AIM_FOR = [0.9, 0.95, 0.99]
/** At each step, the sides that remove the most doubt for their price get this share more cases. */
const GROWTH = 0.2
const MOST_STEPS = 60
/** Beyond this many times what ran, "more" is no advice. */
const MOST_GROWTH = 30

/** What it would take to make the bet surer, if further results were like those so far. */
function moreCertainty(outlook: Outlook, now: Odds): Bet['more_certainty'] {
  const { bet, bestBet } = now
  const aim = CHANCES_TO_AIM_FOR.find((chance) => bestBet && chance > bestBet.chance + 0.02)
  if (bet === undefined || aim === undefined) return null
  const stakes = outlook.sides.map((_, side) => Number(side === bet))
  const plans = outlook.sides.map(({ graded, price }) => ({ graded, price, more: 0 }))
  const most = MOST_GROWTH * sum(plans.map(({ graded }) => graded))

  let odds = now
  for (let step = 0; step < MOST_STEPS; step++) {
    const worth = odds.worth(stakes)
    // A side without a price may hold the doubt all the same. It counts as free here, and then no sum is given.
    const gains = plans.map(({ price }, side) => (worth[side]?.(0) ?? 0) / (price || (plans[bet]?.price ?? 0) || 1))
    const enough = Math.max(...gains) / 2
    plans.forEach((plan, side) => {
      if ((gains[side] ?? 0) >= enough) plan.more += Math.ceil(GROWTH * (plan.graded + plan.more + 1))
    })
    const contests = outlook.contests.map((contest) =>
      contest.map((belief, side) => ({
        ...belief,
        variance: varianceAfter(belief, plans[side]?.more ?? 0),
      })),
    )
    odds = new Odds({ ...outlook, contests })
    const executions = sum(plans.map(({ more }) => more))
    if (executions > most || plans.some(({ price, more }) => price === null && more > 0)) return null
    if ((odds.chances[bet] ?? 0) < aim) continue
    return { chance: aim, executions, cost: sum(plans.map(({ price, more }) => (price ?? 0) * more)) }
  }
  return null
}
