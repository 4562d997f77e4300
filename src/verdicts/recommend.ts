import { integer, plural } from '../basics/numbers.js'
import type { FullComparison, FullSide } from '../domain/schema.js'
import { contrast } from '../stats/contrast.js'
import { type Figure, type Figures, givenScore, SUCCESS } from './figures.js'
import { objectionsOf } from './gates.js'
import { Lead } from './lead.js'
import { levelOf } from './levels.js'
import type { Side } from './side.js'
import { coverageOf, gradedOf, type Table } from './table.js'

export interface Recommendation extends Pick<FullComparison, 'recommended' | 'reason' | 'more_needed'> {
  /** By side, the interval that decided whether it is within the margin. */
  leads: Map<string, FullSide['lead']>
}

/** Beyond this, "more cases" is no advice. */
const MOST_WORTH_ADDING = 10_000
const MOST_OBSTACLES_NAMED = 3

export function noRecommendation(reason: string): Recommendation {
  return { recommended: null, reason, more_needed: null, leads: new Map() }
}

/**
 * The cheapest side that is shown to be within the margin of the best, in every figure that decides. The leader may
 * lead by luck, so every side, the leader too, is set against each of the others.
 */
export function recommend(
  table: Table,
  bestFirst: readonly Side[],
  { deciding }: Figures,
  bet?: string,
): Recommendation {
  const all = bestFirst.map((side) => new Candidate(side, bestFirst, deciding))
  const leads = new Map(all.map((candidate) => [candidate.side.name, candidate.reportedLead()]))
  const candidates = all
    .filter(({ obstacle }) => obstacle === undefined)
    .sort((a, b) => contrast(b.side.costs.nanoUsd, a.side.costs.nanoUsd)?.mean ?? 0)
  if (candidates.length === 0) return { ...noRecommendation(obstaclesOf(all).join('; ')), leads }

  const chosen = candidates.find(({ unproved }) => unproved === undefined)
  const lack = chosen && all.map((candidate) => candidate.lackThatMayHideWinOver(chosen)).find(Boolean)
  if (chosen && lack) {
    const reason = `the result is inconclusive, since ${lack}, and may be as good as "${chosen.side.name}" for less`
    return { ...noRecommendation(reason), leads }
  }

  const cheaper = chosen ? candidates.slice(0, candidates.indexOf(chosen)) : candidates
  const looksGood = (candidate: Candidate) => candidate.everyLead((lead) => lead.looksWithinMargin())
  // A side that a search left early can look good on its few cases, and the reader wants to hear of the bet.
  const searchedBet = cheaper.find(({ side }) => side.name === bet && table.rules.stop_early !== undefined)
  const promising = searchedBet ?? cheaper.find(looksGood)
  const isOpen = (candidate: Candidate) => candidate.everyLead((lead) => !lead.isBeyondMargin())
  const open = chosen ? promising : (promising ?? cheaper.find(isOpen))
  const more_needed = open?.moreNeeded() ?? null

  const withinMargin = `within ${table.rules.margin} of the best ${listOf(deciding)}`
  const clauses: string[] = []
  if (chosen) clauses.push(`"${chosen.side.name}" is the cheapest side that is shown to be ${withinMargin}`)
  else
    clauses.push(`no side${candidates.length < all.length ? ' that is eligible' : ''} is shown to be ${withinMargin}`)
  const surer = chosen && bestFirst.find((side) => passesMoreOften(side, chosen.side))
  if (surer) clauses.push(`but "${surer.name}" passes more often; set minPassRate if that matters`)
  const question = open?.stuckLead() ?? open?.unproved
  if (question) clauses.push(openQuestion(question, more_needed, chosen !== undefined))
  const rare = !chosen && question && deciding.length > 1 ? rareScore(question) : undefined
  if (rare) clauses.push(`${rare}, so set rankBy to success if it is not to decide`)
  // Every side is clearly behind in one figure or another.
  const isBehind = !chosen && deciding.length > 1 && !all.some(isOpen)
  const partial = !chosen && !rare && deciding.length > 2 ? scoreOfSomeSides(bestFirst, deciding) : undefined
  if (partial) clauses.push(`${partial}, so set rankBy if that is not to decide`)
  else if (isBehind) clauses.push('set rankBy if one of them is to decide')
  const unsaid = all.filter(({ side }) => side !== question?.lacking)
  // Beside a recommendation, the only doubt is a side that might have been cheaper.
  const mightHaveWon = ({ side, obstacle }: Candidate) =>
    obstacle === side.costs.doubt || (side.name === bet && side.gates.some(({ doubt }) => doubt))
  clauses.push(...obstaclesOf(chosen ? unsaid.filter(mightHaveWon) : unsaid))
  return { recommended: chosen?.side.name ?? null, reason: clauses.join('; '), more_needed, leads }
}

const nameOf = ({ name }: Figure): string => name ?? 'success rate'

function listOf(figures: readonly Figure[]): string {
  if (figures.length <= 2) return figures.map(nameOf).join(' and ')
  return `success rate and each of ${plural(figures.length - 1, 'score')}`
}

function passesMoreOften(side: Side, other: Side): boolean {
  const lead = side.leadOver(other, SUCCESS)
  const level = levelOf(side.table, [side.row, other.row], 'difference')
  return lead !== null && lead.mean > 0 && lead.isSignificant(level)
}

function obstaclesOf(candidates: readonly Candidate[]): string[] {
  const obstacles = [...new Set(candidates.flatMap(({ obstacle }) => obstacle ?? []))]
  const rest = obstacles.splice(MOST_OBSTACLES_NAMED)
  return rest.length > 0 ? [...obstacles, `${plural(rest.length, 'more side')} cannot be recommended`] : obstacles
}

/** Why a side cannot be recommended, however well it compares. */
function obstacleOf({ name, gates, hasPassed, costs, row }: Side): string | undefined {
  const [objection] = objectionsOf(gates)
  if (objection) return `"${name}" ${objection}`
  if (row.trials.length === 0) return `"${name}" was not run`
  return hasPassed ? (costs.doubt ?? undefined) : `"${name}" never passed`
}

function whyUnsettled({ name, gates, row, table }: Side): string | undefined {
  const open = gates.find(({ settled }) => !settled)
  if (!open) return undefined
  if (open.doubt) return `"${name}" ${open.doubt}`
  const { run, planned } = coverageOf([row])
  return `"${name}" ran ${integer(run)} of ${plural(planned, unitOf(table))}, too few to settle its gates`
}

const unitOf = ({ hasCases }: Table): string => (hasCases ? 'case' : 'repetition')

function openQuestion(lead: Lead, more: number | null, hasChoice: boolean): string {
  const { side, rival, figure, observed } = lead
  const unit = unitOf(side.table)
  if (lead.lacking) return `the result is inconclusive, since ${lead.lacking.lack(figure)}`
  if (!observed) return `"${side.name}" and "${rival.name}" have no ${nameOf(figure)} to compare`
  if (!observed.interval())
    return `an interval needs at least two ${unit}s, and "${side.name}" and "${rival.name}" have one to compare`
  const subject = `"${side.name}" ${hasChoice ? 'costs less and may be so too' : 'is not ruled out'}`
  if (lead.wasCutShort) return `${subject}, but the search ended before that was proved`
  if (more === null) return `${subject}, but is too near the margin for more ${unit}s to tell`
  return `${subject}, and about ${integer(more)} more ${unit}${more === 1 ? '' : 's'} would settle it`
}

/** As in a suite of which only a few tests give a score. */
function rareScore({ side, figure }: Lead): string | undefined {
  const [scored, all] = [side.results(figure).sampled, side.results(SUCCESS).sampled]
  const share = `${integer(scored)} of ${plural(all, unitOf(side.table))}`
  return scored < all / 2 ? `"${figure.name}" is scored in only ${share}` : undefined
}

/** As a score of retrieval, which a side that retrieves nothing never gets. It counts as missing there. */
function scoreOfSomeSides(sides: readonly Side[], figures: readonly Figure[]): string | undefined {
  for (const figure of figures) {
    const { name } = figure
    if (name === null) continue
    for (const side of sides.filter((each) => each.lack(figure))) {
      const lacking = gradedOf(side.row).filter((trial) => figure.read(trial) === null)
      const unscored = lacking.filter((trial) => givenScore(trial, name) === undefined).length
      if (unscored > lacking.length / 2)
        return `"${side.name}" passed ${plural(unscored, 'execution')} without the score "${name}"`
    }
  }
  return undefined
}

class Candidate {
  readonly obstacle: string | undefined
  /** The first lead that is not shown to be within the margin, if there is one. */
  readonly unproved: Lead | undefined
  /** The lead that reaches lowest against the first rival that stands in its way or, if none does, against any. */
  private readonly deciding: Lead | undefined

  constructor(
    readonly side: Side,
    private readonly bestFirst: readonly Side[],
    private readonly figures: readonly Figure[],
  ) {
    const lowOf = (lead: Lead | undefined) => lead?.interval()?.low ?? Number.POSITIVE_INFINITY
    for (const leads of this.leadsByRival()) {
      const lowestFirst = leads.sort((a, b) => lowOf(a) - lowOf(b) || 0)
      this.unproved = lowestFirst.find((lead) => !lead.isShownWithinMargin())
      if (lowOf(lowestFirst[0]) < lowOf(this.deciding)) this.deciding = lowestFirst[0]
      if (this.unproved) break
    }
    // A search leaves most sides unsettled, which is worth saying only of one that has nothing else against it.
    this.obstacle = obstacleOf(side) ?? (this.unproved ? undefined : whyUnsettled(side))
  }

  reportedLead(): FullSide['lead'] {
    const lead = this.unproved ?? this.deciding
    const interval = lead?.interval()
    if (!lead?.least || !interval) return null
    const { rival, figure, least, lacking } = lead
    return {
      over: rival.name,
      figure: figure.name,
      mean: least.mean,
      interval,
      cases: least.size,
      at_worst: lacking && true,
    }
  }

  everyLead(holds: (lead: Lead) => boolean): boolean {
    for (const leads of this.leadsByRival()) if (!leads.every(holds)) return false
    return true
  }

  /** What this side lacks, if with those results at their best it might be the one to ship in place of `chosen`. */
  lackThatMayHideWinOver(chosen: Candidate): string | undefined {
    const { side } = this
    const lack = this.figures.map((figure) => side.lack(figure)).find(Boolean)
    if (!lack || side.gates.some(({ state }) => state === 'failed')) return undefined
    const saving = contrast(side.costs.nanoUsd, chosen.side.costs.nanoUsd)?.mean
    const mayCostLess = saving === undefined || saving > 0
    return mayCostLess && this.everyLead((lead) => lead.mayBeWithinMargin()) ? lack : undefined
  }

  /** How much more data would settle it either way, if the means and spreads stayed as they are. */
  moreNeeded(): number | null {
    if (this.stuckLead()) return null
    const leads = this.unprovedLeads()
    const size = leads.reduce((most, lead) => Math.max(most, lead.least?.size ?? 0), 0)
    for (let more = 1; more <= MOST_WORTH_ADDING; more = nextRoundNumber(more)) {
      const growth = 1 + more / size
      if (leads.every((lead) => lead.isWithinMargin(growth))) return more
      if (leads.some((lead) => lead.isBeyondMargin(growth))) return more
    }
    return null
  }

  /** The first unproved lead that needs something other than more cases. */
  stuckLead(): Lead | undefined {
    return this.unprovedLeads().find((lead) => lead.lacking || lead.wasCutShort || !lead.observed?.interval())
  }

  private unprovedLeads(): Lead[] {
    return [...this.leadsByRival()].flat().filter((lead) => !lead.isShownWithinMargin())
  }

  /** Most sides fall at the best rival, so they are not set against the others. */
  private *leadsByRival(): Generator<Lead[]> {
    for (const rival of this.bestFirst) {
      if (rival !== this.side) yield this.figures.map((figure) => new Lead(this.side, rival, figure))
    }
  }
}

/** 1, 2, … 10, 20, … 100, 200, …: the estimate is good for one digit. */
const nextRoundNumber = (value: number): number => value + 10 ** Math.floor(Math.log10(value))
