import { recordsOf } from '../domain/raw.js'
import type { Execution, FullComparison, Test, UsageRecord } from '../domain/schema.js'
import { tokenSum } from '../domain/tokens.js'
import { withoutRoundingError } from '../stats/intervals.js'
import { againstBaseline } from '../verdicts/against-baseline.js'
import { whyAnswersAreShared } from '../verdicts/answer-cache.js'
import { betOn } from '../verdicts/bet/bet.js'
import { betTermsOf, type Contender, contenderOf } from '../verdicts/bet/contender.js'
import { comparableCosts } from '../verdicts/bet/costs.js'
import { type Figures, figuresOf, meritOf } from '../verdicts/figures.js'
import { asDoubt, narrowChangeGates } from '../verdicts/narrow-changes.js'
import { noRecommendation, recommend } from '../verdicts/recommend.js'
import { Side, withCostsForBet } from '../verdicts/side.js'
import { countStarted, coverageOf, type Row } from '../verdicts/table.js'
import { whyMissing } from '../verdicts/trial.js'
import { savedByStopping } from './comparison/saved.js'
import { costsOf, MISATTRIBUTED, summaryOf } from './comparison/side.js'
import { isBentByCache } from './comparison/steady.js'
import { realUsage, type SavedTrial, savedTrialsOf, tableOfTest, untouchedCases } from './comparison/trials.js'
import { turnedDownDoubts } from './comparison/turned-down.js'

type AbTest = Pick<Test, 'sides' | 'experiment' | 'executions' | 'outcome'>
type SavedSide = Side<SavedTrial>

/** A test's comparison with every field. One that an earlier release saved is built again. */
export function comparisonOf(test: Test): FullComparison | undefined {
  return test.comparison?.coverage ? (test.comparison as FullComparison) : compare(test)
}

/** Summarises each side of an `ab` test, sets it against the first, and says which to ship. */
export function compare(test: AbTest, sparesBaseline = false): FullComparison | undefined {
  if (!test.sides) return undefined
  const trials = savedTrialsOf(test)
  const table = tableOfTest(test, trials)
  const figures = figuresOf(table)
  const misattributed = test.executions.some(mayBeMisattributed)
  const isSteady = table.rows.some(isBentByCache)
  const turnedDown = turnedDownDoubts(table.rows)
  const costsOfRow = (row: Row<SavedTrial>) => costsOf(table, row, { misattributed, isSteady, turnedDown })
  const narrowGates = narrowChangeGates(table, figures)
  const sides = table.rows.map((row, at) => {
    const gates = narrowGates.get(row.side) ?? []
    const kept = sparesBaseline && at === 0 ? gates.map(asDoubt) : gates
    return new Side(table, row, figures, withCostsForBet(row, costsOfRow), kept)
  })
  const [baseline, ...others] = sides
  if (!baseline) return undefined

  // `compare` has a rule of its own for that.
  const shared = test.experiment?.changes ? undefined : whyAnswersAreShared(trials)
  const doubts = new Map(sides.map((side) => [side, whyWithheld(side.row, misattributed) ?? shared]))
  const verdicts = others.map((side) => {
    const verdict = againstBaseline(baseline, side, figures, doubts.get(baseline) ?? doubts.get(side) ?? null)
    return [side.name, misattributed ? { ...verdict, token_difference: null } : verdict] as const
  })

  const withheld = misattributed ? MISATTRIBUTED : ([...doubts.values()].find(Boolean) ?? whyNoChoice(test))
  // Where there are prices, even incomplete ones, the side with the fewest tokens may well be the dearest.
  const countsTokens = !misattributed && !sides.some(({ costs }) => costs.nanoUsd.values.some((nano) => nano > 0))
  const bet = betOn(
    sides.map((side) => contenderFrom(side, figures, { isTrusted: withheld === undefined, countsTokens })),
    betTermsOf(table.rules, figures),
  )
  // Where no side can take its place, to keep the baseline is still the answer.
  const isBarred = !sparesBaseline && narrowGates.get(baseline.name)?.some(({ state }) => state === 'failed')
  if (isBarred && !withheld && !bet.best_bet) return compare(test, true)
  const ranking = bestFirst(sides, figures, bet.estimates)
  const { leads, ...recommendation } = withheld
    ? noRecommendation(withheld)
    : recommend(table, ranking, figures, bet.best_bet?.side)
  const untouched = untouchedCases(test).size
  const saved = savedByStopping(sides, bet)
  const stopped = table.rules.early_stopping?.stopped.map(({ side }) => side)

  return {
    baseline: baseline.name,
    sides: Object.fromEntries(sides.map((side) => [side.name, summaryOf(side, figures, leads.get(side.name) ?? null)])),
    against_baseline: Object.fromEntries(verdicts),
    ...recommendation,
    ...bet,
    estimates: withTokens(bet.estimates, sides),
    coverage: coverageOf(table.rows),
    ranked_by: figures.ranking.name,
    ranking: ranking.map(({ name }) => name),
    cases: table.hasCases ? countStarted(table.rows) : null,
    from_recordings: table.rows.some((row) => hasCalls(row, 'replay')),
    untouched_tests: untouched || undefined,
    stopped_early: sides
      .filter(({ name, row }) => stopped?.includes(name) ?? row.unsampled > 0)
      .map(({ name }) => name),
    // Nothing says how many of the tests that did not run are like those that count.
    saved: saved && untouched > 0 ? { ...saved, cost_usd: null } : saved,
  }
}

/** A stray call that is booked to one side may be missing from another, so it casts doubt on all. */
function mayBeMisattributed(execution: Execution): boolean {
  return (
    execution.attribution_doubt === true || recordsOf(execution).some(({ attribution }) => attribution === 'uncertain')
  )
}

function hasCalls({ trials }: Row<SavedTrial>, origin: UsageRecord['origin']): boolean {
  return trials.some(({ own, judges }) => [...own, ...judges].some((record) => record.origin === origin))
}

/** Why a side's results say nothing about a real model. */
function whyWithheld(row: Row<SavedTrial>, misattributed: boolean): string | undefined {
  const { side, trials } = row
  if (hasCalls(row, 'mock')) return `"${side}" has mocked calls`
  if (trials.some((trial) => whyMissing(trial) === 'recording')) return `"${side}" made a call that has no recording`
  if (trials.some(({ failure }) => failure?.kind === 'score')) return 'the test gave a score that cannot be used'
  // Such an execution counts as failed, although all that it lacked was a price.
  const isUnchecked = ({ execution }: SavedTrial) =>
    execution.exhausted_budget === 'max_usd' &&
    recordsOf(execution).some(({ cost_status }) => cost_status === 'unpriced')
  if (trials.some(isUnchecked)) return `"${side}" has a budget in dollars that could not be checked without a price`
  // These two classifications come from the calls that an execution holds.
  const classifiedByCalls = ({ classification }: SavedTrial) =>
    classification === 'budget_exhausted' || classification === 'infra_error'
  return misattributed && trials.some(classifiedByCalls) ? MISATTRIBUTED : undefined
}

function whyNoChoice({ sides, experiment, outcome }: AbTest): string | undefined {
  if (sides?.length === 1) return 'there is only one side'
  return !experiment && outcome !== 'passed' ? 'the test failed, and its gates were not saved' : undefined
}

function contenderFrom(
  side: SavedSide,
  figures: Figures,
  { isTrusted, countsTokens }: { isTrusted: boolean; countsTokens: boolean },
): Contender {
  const { trials } = side.row
  const judged = realUsage(trials.flatMap(({ judges }) => judges))
  const executions = Math.max(1, trials.length)
  const judges = { usd: (judged.estimated_cost_usd ?? 0) / executions, tokens: tokenSum(judged.tokens) / executions }
  const contender = contenderOf(side, figures, judges)
  return { ...contender, tokens: countsTokens ? contender.tokens : null, eligible: contender.eligible && isTrusted }
}

/** Tokens need an estimate of their own, since a case that is long need not be dear in proportion. */
function withTokens(estimates: FullComparison['estimates'], sides: SavedSide[]): FullComparison['estimates'] {
  const tokens = comparableCosts(sides.map(({ costs }) => costs.tokens.byUnit))
  const bySide = new Map(sides.map(({ name }, at) => [name, tokens[at] ?? undefined]))
  return Object.fromEntries(
    Object.entries(estimates).map(([name, own]) => [name, { ...own, tokens: bySide.get(name) }]),
  )
}

/** The estimates allow for how hard each side's cases were, so that no side gains by missing the hard ones. */
function bestFirst(sides: SavedSide[], { deciding, ranking }: Figures, estimates: FullComparison['estimates']) {
  const meritOfSide = ({ name }: SavedSide) => {
    const mean = estimates[name]?.means[deciding.indexOf(ranking)] ?? null
    return mean === null ? -1 : meritOf(ranking, mean)
  }
  return sides.toSorted((a, b) => withoutRoundingError(meritOfSide(b) - meritOfSide(a)))
}
