import { FEWEST_UNITS, LIKELY } from '../verdicts/bet/outlook.js'
import type { Batch } from './batch.js'
import { sidesForProof } from './proof.js'
import { type Extent, Prospects } from './prospects.js'
import type { Survey } from './survey.js'

/**
 * The search goes on while a hundredth of the whole table's price removes more points of doubt than this, divided by the
 * doubt that is left. So a point counts for more the shakier the choice is, and hard tables get more money than easy ones.
 */
const BAR = 2
/** A narrower margin says that smaller differences matter, and lowers the bar in proportion, down to this factor. */
const NARROW_MARGIN = { below: 0.05, factor: 0.1 }
/** So many passes in a row show, at 95%, that a side passes 95% of its cases. */
const CLEAN_RUN = 59
/** A side whose executions tell nothing is given up after so many. */
const MOST_TRIES = 24
/** A side that looks dearer than the bet runs on if it has this chance, and may yet come to this share of the bet's cost. */
const DEAR_START = { leastChance: 0.5, mostCost: 0.9 }

/**
 * Fills a batch with what could change the choice or, failing that, with what the gates need or a cheap proof.
 * It stays empty if nothing is worth its price.
 */
export function fill(batch: Batch, survey: Survey, extent: Extent): void {
  addForUnknownSides(batch, survey)
  const prospects = new Prospects(survey, batch, extent)
  addMostInformative(batch, survey, prospects, barOf(survey))
  addForDearStarts(batch, survey, extent)
  if (!batch.isEmpty) return

  const { bet } = survey.odds
  if (bet !== undefined && survey.shortOfCases.has(bet)) batch.level([bet])
  const open = withOpenGates(survey)
  batch.level(open, CLEAN_RUN)
  // Only its last case settles a `minPassRate` of 1. That is too dear where the test never asked for the gate.
  const mayStop = (side: number) => survey.hasOnlyDefaultGateOpen(side) && !prospects.isCheapToFinish([side])
  batch.level(open.filter((side) => !mayStop(side)))
  if (batch.isEmpty) batch.level(sidesForProof(survey, prospects))
}

/** An outage may end, and a score may come only with some cases. Neither is a reason to leave a side behind. */
function addForUnknownSides(batch: Batch, survey: Survey): void {
  const { chances, bet = -1 } = survey.odds
  for (const [side, { units }] of survey.outlook.sides.entries()) {
    const isKeptOut = survey.hasYetToMeetScore(side) && (chances[side] ?? 0) > (chances[bet] ?? 0)
    if (units === 0 || survey.isMostlyMissing(side)) batch.level([side], MOST_TRIES)
    else if ((units < FEWEST_UNITS || isKeptOut) && batch.depthOf(side) === batch.depths[side]?.seen) batch.step(side)
  }
}

/** One long case or a cold prompt cache makes a cheap side look dear, and only further cases bring its mean down. */
function addForDearStarts(batch: Batch, survey: Survey, { distinct }: Extent): void {
  const { odds, outlook } = survey
  const betCost = outlook.sides[odds.bet ?? -1]?.cost ?? Number.POSITIVE_INFINITY
  for (const [side, { eligible, cost }] of outlook.sides.entries()) {
    if (!eligible || (cost ?? 0) <= betCost || (odds.chances[side] ?? 0) < DEAR_START.leastChance) continue
    if ((survey.hopedCost(side, distinct) ?? 1) > DEAR_START.mostCost) continue
    batch.level([side], Math.min(distinct, 2 * (batch.depths[side]?.seen ?? 0)))
  }
}

function barOf({ odds, outlook }: Survey): number {
  const width = Math.min(1, Math.max(NARROW_MARGIN.factor, outlook.margin / NARROW_MARGIN.below))
  return (BAR * width) / odds.doubt()
}

/** Each step goes to the side where it removes the most doubt for its price, given the steps before it. */
function addMostInformative(batch: Batch, { odds }: Survey, prospects: Prospects, bar: number): void {
  const sides = odds.worth(odds.stakes()).map((worth, side) => {
    const gainNow = () => worth(prospects.casesRunning(side)) * prospects.casesForPrice(side)
    return { side, gainNow, gain: gainNow() }
  })
  while (!batch.isFull) {
    const best = sides.reduce((a, b) => (b.gain > a.gain ? b : a))
    if (!(best.gain > bar)) return
    batch.step(best.side)
    best.gain = best.gainNow()
  }
}

/**
 * The bet must not pass a gate for having stopped in time. Nor may a side fail one for a bad start, if that alone
 * would fail the test or keep it from being the bet.
 */
function withOpenGates(survey: Survey): number[] {
  const { odds, outlook } = survey
  const betCost = outlook.sides[odds.bet ?? -1]?.cost ?? Number.POSITIVE_INFINITY
  const concerned = outlook.sides.flatMap(({ eligible, cost }, side) => {
    if (eligible && side !== odds.bet && !survey.shortOfCases.has(side)) return []
    const { gates } = survey.ifEnded(side)
    const failing = gates.filter(({ state }) => state !== 'passed')
    const isLost = failing.some(({ settled }) => settled)
    const isOpen = !isLost && gates.some(({ settled }) => !settled)
    const couldWin = side === odds.bet || ((odds.chances[side] ?? 0) >= LIKELY && cost !== null && cost < betCost)
    return { side, isLost, isOpen, couldWin, fails: failing.length > 0 }
  })
  const mayYetPass = odds.bet === undefined || !concerned.some(({ isLost }) => isLost)
  const open = concerned.filter(({ isOpen, couldWin, fails }) => isOpen && (couldWin || (fails && mayYetPass)))
  return open.map(({ side }) => side)
}
