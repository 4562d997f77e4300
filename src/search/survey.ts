import { toNano } from '../domain/tally.js'
import { mean, sum } from '../stats/intervals.js'
import { percentile } from '../stats/percentile.js'
import { betTermsOf, type Contender, contenderOf, lacksTooMuch } from '../verdicts/bet/contender.js'
import { Odds, type Outlook, outlookOf } from '../verdicts/bet/outlook.js'
import { type Figure, type Figures, figuresOf, mayLack, resultsOf, SUCCESS } from '../verdicts/figures.js'
import { type Costs, hasFewCutOff, Side, withCostsForBet } from '../verdicts/side.js'
import { gradedOf, type Row, type Table, tableOf } from '../verdicts/table.js'
import { isMissing } from '../verdicts/trial.js'
import type { Finished, SearchTerms } from './terms.js'

/** Until cases have been repeated, a repetition is taken to tell half as much as a new case, with the weight of five. */
const USUAL_FRESHNESS = { share: 0.5, weight: 5 }
/** A free side still takes time. It counts as this share of a usual one's price. */
const LEAST_PRICE = 1e-4

/** What the results so far say about each side, by the same rules as the comparison at the end. */
export class Survey {
  readonly outlook: Outlook
  readonly odds: Odds
  readonly figures: Figures
  /** The sides that lack too many of their results or costs so far, and would not if they ran on. They stay in the race. */
  readonly shortOfCases = new Set<number>()
  /** Holds only what ran, which keeps a survey quick however large the plan is. */
  private readonly table: Table<Finished>
  private readonly contenders: Contender[]
  private readonly anySideCalls: boolean
  private readonly planned = new Map<number, Side<Finished>>()

  constructor(
    private readonly terms: SearchTerms,
    /** By side. */
    private readonly outcomes: readonly Finished[][],
  ) {
    const { sides, experiment } = terms
    const rules = { ...experiment, cases: undefined, repeat: 1, planned: 0, ended: 'settled' as const }
    const rows = sides.flatMap((side, at) => tableOf([side], outcomes[at] ?? [], rules).rows)
    this.table = { rules, rows, hasCases: experiment.cases !== undefined }
    this.anySideCalls = outcomes.some((own) => own.some((outcome) => outcome.own.tokens > 0))
    this.figures = figuresOf(this.table)
    this.contenders = rows.map((row, at) => {
      const side = this.sideOf(this.table, row)
      const contender = contenderOf(side, this.figures, judgesOf(row))
      if (side.costs.forBet && !hasFewCutOff(row)) this.shortOfCases.add(at)
      if (!lacksTooMuch(contender) || !this.canMakeUpForLack(side)) return contender
      // An outage ends, but a judge that gives no score now and then will go on doing so.
      if (contender.eligible && isStillLosingResults(row) && !lacksOneTooMany(side)) return contender
      this.shortOfCases.add(at)
      return { ...contender, eligible: true, gaps: [] }
    })
    this.outlook = outlookOf(this.contenders, betTermsOf(rules, this.figures))
    this.odds = new Odds(this.outlook)
  }

  /** One side with its unsampled cases in view, as the comparison would have it if the search ended now. */
  ifEnded(side: number): Side<Finished> {
    const known = this.planned.get(side)
    if (known) return known
    const rules = { ...this.terms.experiment, ended: 'settled' as const }
    const [row] = tableOf(this.terms.sides.slice(side, side + 1), this.outcomes[side] ?? [], rules).rows
    const built = this.sideOf({ ...this.table, rules }, row as Row<Finished>)
    this.planned.set(side, built)
    return built
  }

  /** Nothing of any side has failed, and all that this side has left to settle is a `minPassRate` that nobody gave. */
  hasOnlyDefaultGateOpen(side: number): boolean {
    if (!this.terms.experiment.min_pass_rate_is_default) return false
    // The pass rate is a side's first gate.
    const [passRate, ...beyondPassRate] = this.ifEnded(side).gates
    if (passRate?.state !== 'passed') return false
    const passes = (row: Row) => gradedOf(row).every(({ classification }) => classification === 'passed')
    return beyondPassRate.every(({ settled }) => settled) && this.table.rows.every(passes)
  }

  /** The side's cost over `cases`, as a multiple of the bet's, if on those that it has not run the two compare as they mostly have. */
  hopedCost(side: number, cases: number): number | undefined {
    const { costUnit, sides } = this.outlook
    const { bet = -1 } = this.odds
    const [own, ofBet] = [side, bet].map((each) => this.contenders[each]?.[costUnit])
    const [cost, betCost] = [sides[side]?.cost, sides[bet]?.cost]
    if (!own || !ofBet || !cost || !betCost) return undefined
    const ratios = [...own].map(([name, each]) => each / (ofBet.get(name) ?? 0)).filter(Number.isFinite)
    const usual = percentile(ratios, 0.5)
    const run = own.size / cases
    return usual === null ? undefined : (run * cost) / betCost + (1 - run) * usual
  }

  /** Whether it has run no case that gives some score, which keeps it from being the bet. */
  hasYetToMeetScore(side: number): boolean {
    return this.contenders[side]?.gaps.some(({ sampled }) => sampled === 0) === true
  }

  /** Whether most of what the side has run went missing. */
  isMostlyMissing(side: number): boolean {
    const outcomes = this.outcomes[side] ?? []
    return outcomes.filter(isMissing).length > outcomes.length / 2
  }

  private canMakeUpForLack(side: Side<Finished>): boolean {
    const { cases, repeat = 1 } = this.terms.experiment
    const fitsAllCases = (figure: Figure) => mayLack(side.results(figure).lacking, cases?.length ?? repeat)
    const hasFailed = side.gates.some(({ state }) => state === 'failed')
    return side.hasPassed && !hasFailed && this.figures.deciding.every(fitsAllCases)
  }

  private sideOf(table: Table, row: Row<Finished>): Side<Finished> {
    const { cases, repeat = 1 } = this.terms.experiment
    const costs = withCostsForBet(row, (own) => this.costsOf(table, own), (cases?.length ?? 1) * repeat)
    return new Side(table, row, this.figures, costs)
  }

  private costsOf(table: Table, row: Row<Finished>): Costs {
    const graded = gradedOf(row)
    // Where no side calls a model, quality alone can still guide the search.
    const isUnmetered = this.anySideCalls && graded.every(({ own }) => own.tokens === 0 && !own.usd)
    const lacksCounts = isUnmetered || graded.some(({ cutOff }) => cutOff)
    const doubt = lacksCounts || graded.some(({ own }) => own.usd === null) ? 'its cost is unknown' : null
    const nanoUsd = resultsOf(table, row, ({ own }) => (own.usd === null ? undefined : toNano(own.usd)))
    const tokens = resultsOf(table, row, ({ own }) => (lacksCounts ? undefined : own.tokens))
    return { tokens, nanoUsd, doubt }
  }

  /** What one more execution of each side takes, judges included. Always above zero, so that it can be divided by. */
  prices(): number[] {
    const known = this.outlook.sides.flatMap(({ price }) => price || [])
    const usual = known.length > 0 ? mean(known) : 1
    return this.outlook.sides.map(({ price }) => Math.max(price ?? usual, usual * LEAST_PRICE))
  }

  /** The share of each side's executions that gave a result. One that the vendor keeps refusing is not worth more. */
  yields(): number[] {
    return this.table.rows.map((row) => (row.trials.length > 0 ? gradedOf(row).length / row.trials.length : 1))
  }

  /** What a repetition tells, as a share of what a new case does: 0 if sides answer the same each time. */
  freshness(): number {
    let squares = 0
    let freedom = 0
    for (const { graded } of this.table.rows.flatMap(({ cells }) => [...cells.values()])) {
      if (graded.length < 2) continue
      const byFigure = this.figures.deciding.map(({ read }) =>
        graded.map(read).filter((value) => typeof value === 'number'),
      )
      squares += sum(byFigure.map(squaresAroundMean))
      freedom += graded.length - 1
    }
    const noise = sum(this.outlook.contests.map((contest) => mean(contest.map((side) => side.noise))))
    const { share, weight } = USUAL_FRESHNESS
    return Math.min(1, (squares / noise + share * weight) / (freedom + weight))
  }
}

function isStillLosingResults({ trials }: Row<Finished>): boolean {
  return trials.slice(Math.ceil(trials.length / 2)).some((trial) => isMissing(trial) || trial.ungraded?.length)
}

/** That takes only a little bad luck among the first cases, and would fail the test. */
function lacksOneTooMany(side: Side): boolean {
  const { lacking, sampled, lacksTooMuch } = side.results(SUCCESS)
  return lacksTooMuch && mayLack(lacking - 1, sampled)
}

function squaresAroundMean(values: number[]): number {
  const centre = mean(values)
  return sum(values.map((value) => (value - centre) ** 2))
}

function judgesOf({ trials }: Row<Finished>) {
  const perExecution = (read: (outcome: Finished) => number) => sum(trials.map(read)) / Math.max(1, trials.length)
  return { usd: perExecution(({ judges }) => judges.usd ?? 0), tokens: perExecution(({ judges }) => judges.tokens) }
}
