import { countExclusions, countPasses, isCounted, passRate } from '../../domain/pass-rate.js'
import type { Difference, FullSide, Totals, UsageRecord } from '../../domain/schema.js'
import { fromNano, toNano, totalsOf } from '../../domain/tally.js'
import { tokenSum } from '../../domain/tokens.js'
import { UNKNOWN_MODEL } from '../../pricing/names.js'
import { boundsOf, momentsOf } from '../../stats/bounds.js'
import { SIGNIFICANCE } from '../../stats/fisher.js'
import { estimateMean, intervalOf, mean, sum } from '../../stats/intervals.js'
import { percentile } from '../../stats/percentile.js'
import { meanOf, rateInterval, type Sample } from '../../stats/sample.js'
import { type Figures, resultsOf, SUCCESS } from '../../verdicts/figures.js'
import { objectionsOf } from '../../verdicts/gates.js'
import type { Costs, Side } from '../../verdicts/side.js'
import { coverageOf, gradedOf, type Row, type Table } from '../../verdicts/table.js'
import { isGraded } from '../../verdicts/trial.js'
import { steadyNanoUsd } from './steady.js'
import { realUsage, type SavedTrial } from './trials.js'

export const MISATTRIBUTED = 'some calls may belong to another execution than the one that holds them'

/** A side's cost is unknown if the executions that are left out would raise its mean tokens by more than this factor. */
const MOST_UNDERSTATED = 1.5

interface CostTerms {
  /** Some call of the test may be booked to the wrong side. */
  misattributed: boolean
  /** Calls count at their steady cost. */
  isSteady: boolean
  /** By side, from `turnedDownDoubts`. */
  turnedDown: ReadonlyMap<string, string>
}

export function costsOf(table: Table, row: Row<SavedTrial>, terms: CostTerms): Costs {
  const { misattributed, isSteady, turnedDown } = terms
  const graded = gradedOf(row)
  const records = graded.flatMap(({ own }) => own)
  const usage = realUsage(records)
  const leftOut = turnedDown.get(row.side) ?? spendLeftOut(row, graded)
  const known = usage.calls > 0 && usage.calls_without_usage === 0 && !leftOut
  const priced = known && usage.estimated_cost_usd !== null
  const usages = new Map(known ? graded.map((trial) => [trial, realUsage(trial.own)]) : [])
  const sampleOf = (read: (usage: Totals, trial: SavedTrial) => number | undefined) =>
    resultsOf(table, row, (trial) => {
      const own = usages.get(trial)
      return own && read(own, trial)
    })
  const billed = sampleOf(({ estimated_cost_usd }) => (priced ? toNano(estimated_cost_usd ?? 0) : undefined))
  const lacksSteadyRate = isSteady && records.some(({ steady_cost_usd }) => steady_cost_usd === null)
  const steadyDoubt = lacksSteadyRate ? `a cache rate is missing for what "${row.side}" would pay by itself` : null
  const doubt =
    graded.length === 0
      ? `"${row.side}" has no execution that counts`
      : (turnedDown.get(row.side) ?? costDoubt(row.side, records, usage) ?? leftOut ?? steadyDoubt)
  return {
    tokens: sampleOf(({ tokens }) => tokenSum(tokens)),
    nanoUsd: isSteady && priced ? sampleOf((_, { own }) => sum(own.map(steadyNanoUsd))) : billed,
    billed: isSteady ? billed : undefined,
    doubt: misattributed && graded.length > 0 ? MISATTRIBUTED : doubt,
  }
}

/** A runaway that `max_usd` or the vendor ended is not graded, and must not leave its side looking cheap. */
function spendLeftOut({ side, trials }: Row<SavedTrial>, graded: SavedTrial[]): string | null {
  // One execution is no measure of what is usual, and gets no verdict on cost.
  if (graded.length === trials.length || graded.length < 2) return null
  const meanTokens = (some: SavedTrial[]) => mean(some.map(({ own }) => sum(own.map(({ tokens }) => tokenSum(tokens)))))
  if (!(meanTokens(trials) > MOST_UNDERSTATED * meanTokens(graded))) return null
  return `the cost of "${side}" is not known, since executions that do not count used far more than the others`
}

function costDoubt(name: string, records: UsageRecord[], usage: Totals): string | null {
  if (records.some(({ origin }) => origin === 'mock')) return `"${name}" has mocked calls`
  if (usage.calls === 0) return `"${name}" made no model call in the executions that count`
  if (usage.cost_status === 'complete') return null
  const unpriced = records.filter((record) => record.cost_status === 'unpriced')
  const models = [...new Set(unpriced.map(({ model }) => model ?? UNKNOWN_MODEL))].sort()
  const cause = models.length > 0 ? `there is no price for ${models.join(', ')}` : 'some calls lack a count or a rate'
  return `the cost estimate of "${name}" is ${usage.cost_status}, since ${cause}`
}

export function summaryOf(side: Side<SavedTrial>, figures: Figures, lead: FullSide['lead']): FullSide {
  const { table, row, costs } = side
  const graded = gradedOf(row)
  const ungraded = row.trials.filter((trial) => !isGraded(trial))
  // Without the retries that only replayed an answer again.
  const distinct = [...graded, ...ungraded]
  const counts = countPasses(graded)
  // Their ending was not the side's own work, as after an error that it swallowed, or a budget that others used up.
  const isOverruled = (trial: SavedTrial) =>
    !isGraded(trial) && (isCounted(trial) || trial.classification === 'budget_exhausted')
  const overruled = ungraded.filter(isOverruled).length
  const exclusions = countExclusions(distinct.filter((trial) => !isOverruled(trial)))
  const spent = realUsage(distinct.flatMap(({ own }) => own))
  // `cost_doubt` speaks of graded executions, so nothing would mark a sum that the others leave short.
  const usd = spent.cost_status === 'complete' || costs.doubt ? spent.estimated_cost_usd : null
  const billed = costs.billed ?? costs.nanoUsd
  const costSpread = withInterval(billed).interval
  const successes = side.results(SUCCESS)
  const passes = resultsOf(table, row, (trial) => (isCounted(trial) ? SUCCESS.read(trial) : undefined))
  const scores = [...figures.scores].flatMap(([name, figure]) => {
    const results = side.results(figure)
    return results.units.length > 0 ? [[name, scoreWithInterval(results)] as const] : []
  })

  return {
    ...counts,
    excluded: distinct.length - counts.passed - counts.failed,
    excluded_by: { ...exclusions, ...(overruled > 0 && { missing: overruled }) },
    pass_rate: passRate(counts),
    pass_rate_interval: rateInterval(passes),
    success_rate: graded.length > 0 ? mean(successes.values) : null,
    success_interval: rateInterval(successes),
    scores: Object.fromEntries(scores),
    mean_tokens: meanOf(costs.tokens),
    mean_cost_usd: inDollars(meanOf(billed)),
    steady_cost_usd: costs.billed && !costs.doubt ? inDollars(meanOf(costs.nanoUsd)) : null,
    mean_cost_interval: costSpread && { low: fromNano(Math.max(0, costSpread.low)), high: fromNano(costSpread.high) },
    mean_duration_ms: meanOf(resultsOf(table, row, ({ execution }) => execution.duration_ms ?? 0)),
    cost_per_pass_usd: usd === null || counts.passed === 0 ? null : inDollars(toNano(usd) / counts.passed),
    cost_doubt: costs.doubt,
    failed_gates: objectionsOf(side.gates),
    coverage: coverageOf([row]),
    latency_ms: percentilesOf(graded.flatMap((trial) => trial.latency_ms ?? [])),
    first_token_ms: percentilesOf(graded.flatMap((trial) => trial.first_token_ms ?? [])),
    lead,
    totals: totalsOf(row.trials.flatMap(({ own }) => own)),
    judge: totalsOf(row.trials.flatMap(({ judges }) => judges)),
  }
}

const inDollars = (nano: number | null): number | null => (nano === null ? null : fromNano(Math.round(nano)))

function withInterval({ units }: Sample): Difference {
  const estimate = estimateMean(units)
  return { mean: estimate.mean, interval: intervalOf(estimate) }
}

/** Student's interval has no width if all scores are equal, though a few equal scores show little. */
function scoreWithInterval(scores: Sample): Difference {
  const { units } = scores
  if (units.length < 2 || units.some((score) => score !== units[0])) return withInterval(scores)
  return { mean: mean(units), interval: boundsOf(momentsOf(units), { low: 0, high: 1 }, SIGNIFICANCE / 2) }
}

function percentilesOf(times: number[]): FullSide['latency_ms'] {
  const [p50, p95] = [percentile(times, 0.5), percentile(times, 0.95)]
  return p50 === null || p95 === null ? null : { p50, p95 }
}
