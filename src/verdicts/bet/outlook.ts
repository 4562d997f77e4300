import type { Bet } from '../../domain/schema/bet.js'
import { sum } from '../../stats/intervals.js'
import { beliefsOf } from './beliefs.js'
import { type Measurement, measure } from './case-effects.js'
import { type BetTerms, type Contender, sharesAtWorst, shareUnseen } from './contender.js'
import { comparableCosts } from './costs.js'
import { sharedFactorsOf } from './factors.js'
import { type Entrant, Race } from './race.js'

/** From this chance on, a side is likely enough within the margin that a dearer one is not worth its price. */
export const LIKELY = 0.75
/** As a share of the likeliest side's chance. */
const NEARLY_AS_LIKELY = 0.75
const FAINT = 0.25
/** With fewer cases than this, a chance would say more about our assumptions than about the side. */
export const FEWEST_UNITS = 3

/** One side, as the bet sees it. */
export interface SideEstimate {
  name: string
  /** It may be the bet. */
  eligible: boolean
  /** Of one execution, in the outlook's `costUnit`. */
  cost: number | null
  /** The same with its judges. */
  price: number | null
  graded: Contender['graded']
  /** The most that any figure rests on. */
  units: number
  /** For each figure, with the values as they were given. */
  measurements: (Measurement | undefined)[]
}

/** What we believe of one side in one figure. */
interface Contestant extends Entrant {
  /** Its own mean. */
  observed: number
  /** Of one more case. */
  noise: number
  /** The share of cases that give the figure. */
  given: number
  /** The share of its results that is missing, if that is more than it may lack. */
  unseen: number
}

/** One figure that the sides differ in. */
type Contest = Contestant[]

/** All that is known about which side to ship. */
export interface Outlook {
  costUnit: Bet['cost_unit']
  sides: SideEstimate[]
  contests: Contest[]
  margin: number
}

/** The most that a figure from 0 to 1 can vary. */
const MOST_NOISE = 0.25

export function outlookOf(contenders: readonly Contender[], { margin, figures, factors }: BetTerms): Outlook {
  const isPriced = contenders.some(({ usd }) => usd?.size) || !contenders.some(({ tokens }) => tokens?.size)
  const costUnit = isPriced ? 'usd' : 'tokens'
  const costs = comparableCosts(contenders.map((side) => side[costUnit]))
  const byFigure = figures.map((_, at) => measure(contenders.map(({ results }) => results[at] ?? null)))
  const sides = contenders.map(({ name, eligible, graded, results, judges }, at) => {
    const cost = costs[at] ?? null
    const units = Math.max(0, ...results.map(({ size }) => size))
    const measurements = byFigure.map((all) => all[at])
    const isKnown = cost !== null && units >= FEWEST_UNITS && !measurements.includes(undefined)
    const price = cost === null ? null : cost + judges[costUnit]
    return { name, eligible: eligible && isKnown, cost, price, graded, units, measurements }
  })

  const names = contenders.map(({ name }) => name)
  const shared = sharedFactorsOf(names, factors)
  const contests = figures.flatMap(({ score, lower_is_better }, at) => {
    // Where scores do the grading and nothing ever fails, success tells no side from another.
    const neverFails = ({ results }: Contender) => [...(results[at]?.values() ?? [])].every((value) => value === 1)
    if (score === null && figures.length > 1 && contenders.every(neverFails)) return []
    const merits = (byFigure[at] ?? []).map((own) => (own && lower_is_better ? { ...own, mean: 1 - own.mean } : own))
    const atWorst = sharesAtWorst(contenders.map(({ gaps }) => gaps[at]))
    const given =
      sum(contenders.map(({ results }) => results[at]?.size ?? 0)) / sum(contenders.map(({ graded }) => graded))
    const beliefs = beliefsOf(merits, shared, costs)
    return [
      beliefs.map((belief, side) => ({
        ...belief,
        handicap: (atWorst[side] ?? 0) * belief.mean,
        given: given || 1,
        unseen: shareUnseen(contenders[side]?.gaps[at]),
        observed: merits[side]?.mean ?? 0,
        noise: merits[side]?.noise ?? MOST_NOISE,
      })),
    ]
  })
  return { costUnit, sides, contests, margin }
}

/** Of a mean that may be anything from 0 to 1. */
const UNKNOWN_VARIANCE = 1 / 12

interface Candidate {
  side: number
  cost: number
  chance: number
}

/** Each side's chance of being within the margin, and what follows from it. */
export class Odds {
  /** Figures count as independent. They seldom are, so with several the chance errs on the low side. */
  readonly chances: number[]
  /** The index of the cheapest side that is likely within the margin, or else of the likeliest. */
  readonly bet: number | undefined
  private readonly races: Race[]
  /** The eligible sides, cheapest first. */
  private readonly candidates: Candidate[]

  constructor(private readonly outlook: Outlook) {
    const { sides, contests, margin } = outlook
    this.races = contests.map((beliefs) => new Race(beliefs, margin))
    this.chances = sides.map((_, side) => this.races.reduce((all, { chances }) => all * (chances[side] ?? 0), 1))
    this.candidates = sides
      .flatMap(({ eligible, cost }, side) =>
        eligible ? { side, cost: cost ?? 0, chance: this.chances[side] ?? 0 } : [],
      )
      .sort((a, b) => (isSameCost(a.cost, b.cost) ? b.chance - a.chance : a.cost - b.cost))
    this.bet = (this.candidates.find(({ chance }) => chance >= LIKELY) ?? this.likeliest())?.side
  }

  /** Chances that lie close differ by our assumptions alone, so a cheaper side that did as well comes first. */
  private likeliest(): Candidate | undefined {
    const [top] = this.candidates.toSorted((a, b) => b.chance - a.chance)
    if (!top) return undefined
    if (top.chance < FAINT && top.chance < Math.max(...this.chances)) return this.bestOfEligible()
    const meritsOf = ({ side }: Candidate) => this.outlook.contests.map((contest) => contest[side]?.observed ?? 0)
    const didAsWell = (each: Candidate) => meritsOf(each).every((merit, at) => merit >= (meritsOf(top)[at] ?? 0) - 1e-9)
    return this.candidates.find((each) => each.chance >= NEARLY_AS_LIKELY * top.chance && didAsWell(each))
  }

  /** Where the leader cannot be shipped, faint chances of being near it tell the others apart by noise alone. */
  private bestOfEligible(): Candidate | undefined {
    const kept = <T>(all: T[]) => this.candidates.map(({ side }) => all[side] as T)
    const { sides, contests } = this.outlook
    return this.candidates[new Odds({ ...this.outlook, sides: kept(sides), contests: contests.map(kept) }).bet ?? -1]
  }

  /** The chances to state. Missing results may be unlike the rest, in each side its own way, and no more cases can show that. */
  statedChances(): number[] {
    const { outlook, chances } = this
    if (!hasUnseen(outlook)) return chances
    const contests = outlook.contests.map((contest) =>
      contest.map((each) => ({ ...each, variance: each.variance + each.unseen ** 2 * UNKNOWN_VARIANCE })),
    )
    return new Odds({ ...outlook, contests }).chances.map((chance, side) => Math.min(chance, chances[side] ?? 0))
  }

  get bestBet(): Bet['best_bet'] {
    const side = this.outlook.sides[this.bet ?? -1]
    return side ? { side: side.name, chance: this.statedChances()[this.bet ?? -1] ?? 0 } : null
  }

  /** How much each side's chance bears on the choice: the bet's in full, a cheaper side's by the share that it would save. */
  stakes(): number[] {
    const stakes = this.chances.map(() => 0)
    const bet = this.candidates.find(({ side }) => side === this.bet)
    let noneCheaperWill = 1
    for (const { side, cost, chance } of this.candidates) {
      const saving = savingOf(cost, bet?.cost ?? 0)
      stakes[side] = side === this.bet ? 1 : noneCheaperWill * Math.max(saving, 1 - (bet?.chance ?? 0))
      noneCheaperWill *= 1 - chance
    }
    return stakes
  }

  /** The chance that the bet is outside the margin, plus that of each cheaper side being within it, by its stake. */
  doubt(): number {
    const stakes = this.stakes()
    const betCost = this.outlook.sides[this.bet ?? -1]?.cost ?? 0
    const cheaper = this.candidates.filter(({ cost }) => cost < betCost)
    return (
      1 - (this.chances[this.bet ?? -1] ?? 0) + sum(cheaper.map(({ side, chance }) => chance * (stakes[side] ?? 0)))
    )
  }

  /**
   * For each side, the doubt about the choice that one more case of it would remove, after `more` further cases.
   * A case narrows the belief by a known amount, whatever its result, so cases that are still running can count.
   */
  worth(stakes: readonly number[]): ((more: number) => number)[] {
    const { sides, contests } = this.outlook
    const byFigure = this.races.map((race, at) => {
      const inOtherFigures = (side: number) => (this.chances[side] ?? 0) / (race.chances[side] || 1)
      const sway = race.sway(stakes.map((stake, side) => stake * inOtherFigures(side)))
      const swaying = (contests[at] ?? []).map((belief, side) => ({ ...belief, sway: sway[side] ?? 0 }))
      // Dividing by the deviation of the sides that matter makes the worth a chance, whatever the figure's scale.
      const scale = Math.sqrt(sum(swaying.map((each) => each.sway * each.variance)) / sum(sway))
      return swaying.map((each) => ({ ...each, sway: scale > 0 ? each.sway / scale : 0 }))
    })
    return sides.map((_, side) => {
      const own = byFigure.flatMap((figure) => figure[side] ?? [])
      return (more) =>
        own.reduce((total, each) => total + (each.sway * each.given * varianceAfter(each, more) ** 2) / each.noise, 0)
    })
  }
}

export const hasUnseen = ({ contests }: Outlook): boolean => contests.flat().some(({ unseen }) => unseen > 0)

const savingOf = (cost: number, usual: number): number => (cost < usual ? 1 - cost / usual : 0)

const isSameCost = (a: number, b: number): boolean => Math.abs(a - b) <= 1e-9 * Math.max(a, b)

/** `more` counts all cases, also those that do not give the figure. */
export const varianceAfter = ({ variance, noise, given }: Contestant, more: number): number =>
  1 / (1 / variance + (more * given) / noise)
