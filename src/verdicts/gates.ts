import { groupBy } from '../basics/groups.js'
import { integer, percent, plural } from '../basics/numbers.js'
import { boundsOf, momentsOf } from '../stats/bounds.js'
import { mean, sum, withoutRoundingError } from '../stats/intervals.js'
import { percentile } from '../stats/percentile.js'
import {
  type Assumed,
  type Figure,
  type FigureReader,
  type Figures,
  figuresOf,
  type Results,
  resultsOf,
  SUCCESS,
} from './figures.js'
import { levelOf } from './levels.js'
import { gradedOf, type Row, type Table } from './table.js'
import { type Trial, whyMissing } from './trial.js'

export interface Gate {
  /** On the cases that were sampled. An inconclusive gate fails the test too. */
  state: 'passed' | 'failed' | 'inconclusive'
  /** Why it did not pass, as the rest of a sentence that begins with the side's name. */
  reason: string | null
  /** The side's unsampled cases would not change its state. */
  settled: boolean
  /** What to say while it is not settled, in the same form, if too few cases are not the whole cause. */
  doubt?: string
}

/** A demand on one side, such as `minScore`: the mean of a merit from 0 to 1 must be at least `least`. */
interface Limit {
  /** As "the minScore of 0.8". */
  title: string
  merit: FigureReader<Trial>
  least: number
  /** Whether the mean is over executions or over cases. */
  over: 'values' | 'units'
  /** As "has a mean "quality" of 0.7, below". */
  shortfall(merits: Results, row: Row): string
  /** What to say if no execution has the figure. */
  absent: string
  /** What to add about the results that a side lacks. */
  whyLacking?(row: Row): string
}

/** Every gate of one side. Pass `figures` if you ask about several sides. */
export function gatesOf(table: Table, row: Row, figures: Figures = figuresOf(table)): Gate[] {
  // A search may reach `max_usd` before it gets to a side. That is an ordinary end, unless it got to none.
  const isUnreached = row.trials.length === 0 && row.unsampled > 0 && table.rows.some(({ trials }) => trials.length > 0)
  if (isUnreached) return [{ state: 'passed', reason: null, settled: false }]
  const unusable = whyUnusable(table, row)
  if (unusable) return [{ state: 'inconclusive', reason: unusable, settled: true }]
  const gates = limitsOf(table, figures).map((limit) => judge(limit, table, row))
  const { name, read } = figures.ranking
  if (table.rules.rank_by !== null && name !== null && resultsOf(table, row, read).units.length === 0) {
    gates.push({ state: 'failed', reason: lacksScore(name, 'rankBy'), settled: true })
  }
  return gates
}

/** The reasons of the gates that did not pass. */
export const objectionsOf = (gates: readonly Gate[]): string[] => gates.flatMap(({ reason }) => reason ?? [])

function whyUnusable(table: Table, row: Row): string | undefined {
  const misses = row.trials.filter((trial) => whyMissing(trial) === 'recording').length
  if (misses > 0) return `had no recording for a call in ${plural(misses, 'execution')}`
  const results = resultsOf(table, row, SUCCESS.read)
  if (results.values.length === 0) return `has no execution that counts${causesOf(row)}`
  // Even `minPassRate: 0` must not pass a side of which we saw so little.
  return results.lacking > results.sampled / 2 ? `is inconclusive: it ${lackOf(table, row, results)}` : undefined
}

function judge(limit: Limit, table: Table, row: Row): Gate {
  const merits = resultsOf(table, row, limit.merit)
  if (merits.values.length === 0) return { state: 'failed', reason: limit.absent + causesOf(row), settled: true }

  const reaches = (merit: number) => withoutRoundingError(merit - limit.least) >= 0
  const holds = reaches(mean(merits[limit.over]))
  const standsWith = (results: Results) => reaches(mean(results[limit.over])) === holds
  const assuming = (assumed: Assumed) => resultsOf(table, row, limit.merit, assumed)
  // What would overturn it: the worst for a gate that holds, and the best for one that does not.
  const contrary = holds ? 0 : 1
  const missing = merits.lacksTooMuch ? contrary : undefined
  const cautious = merits.lacksTooMuch ? assuming({ missing }) : merits
  if (!standsWith(cautious)) {
    const reason = `is inconclusive on ${limit.title}: it ${lackOf(table, row, merits)}${limit.whyLacking?.(row) ?? ''}`
    return { state: 'inconclusive', reason, settled: row.unsampled === 0 }
  }

  const isBeyondDoubt = () => {
    // A gate concerns one side alone, so it shares its chance of error with no other.
    const level = levelOf({ ...table, rows: [row] }, [row], 'margin')
    const { low, high } = boundsOf(momentsOf(cautious.units), { low: 0, high: 1 }, level)
    return reaches(holds ? low : high) === holds
  }
  const settled = row.unsampled === 0 || standsWith(assuming({ missing, unsampled: contrary })) || isBeyondDoubt()
  if (holds) return { state: 'passed', reason: null, settled }
  return { state: 'failed', reason: `${limit.shortfall(merits, row)} ${limit.title}${causesOf(row)}`, settled }
}

/** As "lacks the results of 12 of 40 cases (missing: 12 vendor)". What a side may lack is a share of what was sampled. */
export function lackOf({ hasCases }: Table, row: Row, { lacking, sampled }: Results): string {
  const cases = plural(sampled, hasCases ? 'case' : 'execution')
  const whole = row.unsampled > 0 ? `the ${cases} that it ran` : cases
  return `lacks the results of ${integer(Math.ceil(lacking - 1e-9))} of ${whole}${causesOf(row)}`
}

function causesOf({ trials, cells }: Row): string {
  const causes = trials.flatMap((trial) => whyMissing(trial) ?? [])
  const counts = [...groupBy(causes, (cause) => cause)].map(([cause, all]) => `${integer(all.length)} ${cause}`)
  const neverRan = sum([...cells.values()].map(({ missing }) => missing)) - causes.length
  if (neverRan > 0) counts.push(`${integer(neverRan)} not run`)
  const ungraded = trials.filter((trial) => trial.ungraded?.length).length
  if (ungraded > 0) counts.push(`${integer(ungraded)} with a score of null`)
  return counts.length > 0 ? ` (missing: ${counts.join(', ')})` : ''
}

function limitsOf({ rules }: Table, { scores }: Figures): Limit[] {
  const { p95, first_token_p95 } = rules.max_latency ?? {}
  const ofScores = (option: 'minScore' | 'maxScore', bounds: Record<string, number> = {}) =>
    Object.entries(bounds).map(([name, bound]) => scoreLimit(option, name, bound, scores.get(name)))
  return [
    passRateLimit(rules.min_pass_rate),
    ...ofScores('minScore', rules.min_score),
    ...ofScores('maxScore', rules.max_score),
    ...(p95 === undefined ? [] : [latencyLimit('p95', p95, 'latency_ms')]),
    ...(first_token_p95 === undefined ? [] : [latencyLimit('firstTokenP95', first_token_p95, 'first_token_ms')]),
  ]
}

const passRateLimit = (least: number): Limit => ({
  title: `the minPassRate of ${percent(least)}`,
  merit: SUCCESS.read,
  least,
  over: 'values',
  shortfall: ({ values }) => `passed ${integer(sum(values))} of ${integer(values.length)}, below`,
  absent: 'has no execution that counts',
})

function scoreLimit(option: 'minScore' | 'maxScore', name: string, bound: number, figure: Figure | undefined): Limit {
  const isMinimum = option === 'minScore'
  const flipped = (value: number) => (isMinimum ? value : 1 - value)
  // Rounded away from the bound, so that it never reads as the bound itself.
  const shown = (merit: number) => Number(flipped(Math.floor(merit * 1000 + 1e-9) / 1000).toFixed(3))
  const merit = (trial: Trial) => {
    const value = figure?.read(trial)
    return typeof value === 'number' ? flipped(value) : value
  }
  return {
    title: `the ${option} of ${bound}`,
    merit: Object.assign(merit, { absentFrom: figure?.read.absentFrom }),
    least: flipped(bound),
    over: 'units',
    shortfall: ({ units }, { unsampled }) =>
      `has a mean "${name}" of ${shown(mean(units))}${unsampled > 0 ? ' in what it ran' : ''}, ${isMinimum ? 'below' : 'above'}`,
    absent: lacksScore(name, option),
  }
}

/** A 95th percentile is within a limit if 95% of the executions are. */
function latencyLimit(name: string, most: number, field: 'latency_ms' | 'first_token_ms'): Limit {
  // Left to itself, such an execution might have taken any time.
  const wasEndedEarly = ({ failure, latency_ms = 0 }: Trial) =>
    field === 'latency_ms' && latency_ms <= most && (failure?.kind === 'timeout' || failure?.name === 'max_seconds')
  return {
    title: `the maxLatency.${name} of ${integer(most)} ms`,
    merit: (trial) => {
      const time = trial[field]
      return time === undefined || wasEndedEarly(trial) ? null : Number(time <= most)
    },
    least: 0.95,
    over: 'values',
    shortfall: (_, row) => {
      const times = gradedOf(row).flatMap((trial) => trial[field] ?? [])
      return `has a ${name} of ${integer(Math.ceil(percentile(times, 0.95) ?? 0))} ms, above`
    },
    absent: `has no time for maxLatency.${name}${field === 'first_token_ms' ? ', which only a streamed answer has' : ''}`,
    whyLacking: (row) =>
      gradedOf(row).some(wasEndedEarly) ? ', since a timeout or max_seconds below that ended them' : '',
  }
}

const lacksScore = (name: string, option: string): string =>
  `has no score "${name}", which ${option} names; give it with usage.score`
