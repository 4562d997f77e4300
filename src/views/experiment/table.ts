import { dollars, duration, integer, orUnknown, percent, plural, range } from '../../basics/numbers.js'
import { shorten } from '../../basics/text.js'
import type { FullComparison, FullSide, Interval } from '../../domain/schema.js'
import { withoutRoundingError } from '../../stats/intervals.js'

export const scoreText = (value: number): string => value.toFixed(3)

export const times = (ratio: number): string => `${Number(ratio.toPrecision(2))}×`

/** The name of the figure that ranks the sides. */
export const figureName = ({ ranked_by }: FullComparison): string => ranked_by ?? 'success rate'

export const isLowerBetter = ({ figures, ranked_by }: FullComparison): boolean =>
  figures.some(({ score, lower_is_better }) => score === ranked_by && lower_is_better)

/** Looks only at own keys, since a side or a score may be called "constructor". */
export const named = <T>(record: Record<string, T>, name: string): T | undefined =>
  Object.hasOwn(record, name) ? record[name] : undefined

export const sideOf = ({ sides }: FullComparison, name: string) => named(sides, name)

export const estimateOf = ({ estimates }: FullComparison, name: string) => named(estimates, name)

export const isCheaper = (comparison: FullComparison, side: string, other: string): boolean =>
  (estimateOf(comparison, side)?.cost ?? 0) < (estimateOf(comparison, other)?.cost ?? 0)

export const rankedSides = ({ ranking, sides }: FullComparison): [name: string, side: FullSide][] =>
  ranking.flatMap((name) => (sides[name] ? [[name, sides[name]] as [string, FullSide]] : []))

/** As "52 of 200 cases", or "200 cases". */
export function coverageText({ cases }: FullComparison, { run, planned }: FullSide['coverage']): string {
  const all = plural(planned, cases === null ? 'repetition' : 'case')
  return run < planned ? `${integer(run)} of ${all}` : all
}

/** Where a figure stands in the lists of `estimates` and `factor_effects`. `score` is `null` for the success rate. */
export const columnOf = ({ figures }: FullComparison, score: string | null): number =>
  figures.findIndex((figure) => figure.score === score)

/** The cases on which a side has the figure that ranks. A score can be lacking where the side has a result. */
function casesBehind(comparison: FullComparison, name: string): number {
  const column = columnOf(comparison, comparison.ranked_by)
  const counted = comparison.cases === null ? undefined : estimateOf(comparison, name)?.cases?.[column]
  return counted ?? sideOf(comparison, name)?.coverage.run ?? 0
}

/** Some sides have results in more cases than others. */
export function isUneven(comparison: FullComparison): boolean {
  const { sides, coverage } = comparison
  if (Object.values(sides).some((side) => side.coverage.run > 0 && side.coverage.run < coverage.run)) return true
  return new Set(Object.keys(sides).flatMap((name) => casesBehind(comparison, name) || [])).size > 1
}

interface Quality {
  mean: number
  interval: Interval | null
}

/** A side's mean in a figure, as it would be on all the cases that ran. `score` is `null` for the success rate. */
export function qualityOf(comparison: FullComparison, name: string, score = comparison.ranked_by): Quality | null {
  const side = sideOf(comparison, name)
  if (!side) return null
  const rate = side.success_rate === null ? undefined : { mean: side.success_rate, interval: side.success_interval }
  const own = score === null ? rate : named(side.scores, score)
  if (!own) return null
  const column = columnOf(comparison, score)
  const mean = (isUneven(comparison) ? estimateOf(comparison, name)?.means[column] : null) ?? own.mean
  return { mean, interval: own.interval && moved(own.interval, mean - own.mean) }
}

/** A bound at the end of the scale stays there: a side that passed every case may be perfect, however easy they were. */
function moved({ low, high }: Interval, by: number): Interval {
  const within = (value: number) => Math.min(1, Math.max(0, value))
  return {
    low: withoutRoundingError(low) <= 0 ? 0 : within(low + by),
    high: withoutRoundingError(high) >= 1 ? 1 : within(high + by),
  }
}

export const qualityFormat = (rankedBy: string | null): ((value: number) => string) =>
  rankedBy === null ? percent : scoreText

/** The executions that count in the success rate. */
export const measuredIn = ({ passed, failed, excluded_by }: FullSide): number =>
  passed + failed + (excluded_by.budget_exhausted ?? 0)

/** The sides that are never left out: those that the advice names or rests on. */
export function sidesThatDecide(comparison: FullComparison): string[] {
  const { ranking, baseline, recommended, best_bet } = comparison
  const toShip = [recommended, best_bet?.side].filter((side) => typeof side === 'string')
  const rivals = toShip.flatMap((side) => sideOf(comparison, side)?.lead?.over ?? [])
  return [...ranking.slice(0, 1), baseline, ...toShip, ...rivals]
}

/** The side is at least as likely to be within the margin as not. */
export const isLikely = (comparison: FullComparison, side: string): boolean =>
  (estimateOf(comparison, side)?.chance ?? 0) >= 0.5

export function sideTags(comparison: FullComparison, name: string): string[] {
  const tags: string[] = []
  if (name === comparison.recommended) tags.push('recommended')
  else if (name === comparison.best_bet?.side) tags.push('best bet')
  if (name === comparison.baseline) tags.push('baseline')
  if (sideOf(comparison, name)?.failed_gates.length) tags.push('fails')
  return tags
}

interface Column {
  title: string
  cell(side: FullSide, name: string): string
}

const MOST_SCORE_COLUMNS = 3

/** The sides, best first. A name is shortened so that it fits `nameWidth` with its tags. */
export function sideTable(
  comparison: FullComparison,
  mostScores = MOST_SCORE_COLUMNS,
  nameWidth = Infinity,
): string[][] {
  const tagged = (_: FullSide, name: string) => {
    const tags = sideTags(comparison, name).join(', ')
    return tags ? `${shorten(name, nameWidth - tags.length - 3)} (${tags})` : name
  }
  const columns: Column[] = [
    { title: 'side', cell: tagged },
    ...qualityColumns(comparison, mostScores),
    ...costColumns(comparison),
    ...choiceColumns(comparison),
  ]
  const rows = rankedSides(comparison).map(([name, side]) => columns.map(({ cell }) => cell(side, name)))
  return [columns.map(({ title }) => title), ...rows]
}

function qualityColumns(comparison: FullComparison, mostScores: number): Column[] {
  const { ranked_by, sides } = comparison
  const figure = (score: string | null): Column => ({
    title: score ?? 'success',
    cell: (_, name) => orUnknown(qualityOf(comparison, name, score)?.mean ?? null, qualityFormat(score)),
  })
  const interval = (_: FullSide, name: string) => {
    const bounds = qualityOf(comparison, name)?.interval
    return bounds ? range(bounds, qualityFormat(ranked_by)) : '-'
  }
  const otherScores = [...new Set(Object.values(sides).flatMap(({ scores }) => Object.keys(scores)))]
    .filter((name) => name !== ranked_by)
    .slice(0, mostScores - (ranked_by === null ? 0 : 1))
  const isCut =
    comparison.cases !== null &&
    Object.entries(sides).some(([name, side]) => casesBehind(comparison, name) < side.coverage.planned)
  return [
    ...(isCut ? [{ title: 'cases', cell: (_: FullSide, name: string) => integer(casesBehind(comparison, name)) }] : []),
    { title: 'passed', cell: (side) => `${integer(side.passed)}/${integer(measuredIn(side))}` },
    ...(ranked_by !== null || isUneven(comparison) ? [figure(ranked_by)] : []),
    { title: '95% interval', cell: interval },
    ...otherScores.map(figure),
  ]
}

/** Turns what a side was billed into what it would pay alone with a warm cache, and on all the cases that ran. */
function costFactor(comparison: FullComparison, side: FullSide, name: string): number {
  const { steady_cost_usd: steady, mean_cost_usd: billed } = side
  const onAll = comparison.cost_unit === 'usd' && isUneven(comparison) && estimateOf(comparison, name)?.cost
  const fair = onAll || steady
  return fair && billed ? fair / billed : 1
}

/** A cost that is not known in full gets no figure, since it would look low. */
function costColumns(comparison: FullComparison): Column[] {
  const hasCalls = ({ totals }: FullSide) => totals.calls > 0 || totals.not_billed !== undefined
  const tokens = (side: FullSide, name: string) => {
    if (!hasCalls(side)) return '-'
    const onAll = isUneven(comparison) ? estimateOf(comparison, name)?.tokens : undefined
    return side.mean_tokens === null ? '?' : integer(onAll ?? side.mean_tokens)
  }
  const meanCost = (side: FullSide, name: string) => {
    if (side.cost_doubt || side.mean_cost_usd === null) return hasCalls(side) ? 'unknown' : '-'
    return dollars(side.mean_cost_usd * costFactor(comparison, side, name))
  }
  const costPerPass = (side: FullSide, name: string) => {
    const success = qualityOf(comparison, name, null)?.mean
    if (side.cost_doubt || side.cost_per_pass_usd === null || !side.success_rate || !success) return '-'
    return dollars(side.cost_per_pass_usd * costFactor(comparison, side, name) * (side.success_rate / success))
  }
  return [
    { title: 'mean tokens', cell: tokens },
    { title: 'mean cost', cell: meanCost },
    { title: 'cost per pass', cell: costPerPass },
    ...timeColumns(comparison),
  ]
}

function timeColumns({ sides, from_recordings }: FullComparison): Column[] {
  const percentiles = (title: string, field: 'latency_ms' | 'first_token_ms'): Column[] => {
    const cell = ({ [field]: times }: FullSide) => (times ? `${duration(times.p50)}, ${duration(times.p95)}` : '-')
    return Object.values(sides).some((side) => side[field]) ? [{ title: `${title} p50, p95`, cell }] : []
  }
  const columns = [...percentiles('latency', 'latency_ms'), ...percentiles('first token', 'first_token_ms')]
  if (columns.length > 0 || from_recordings) return columns
  // Evidence of earlier releases has only the whole time, with its judges.
  return [{ title: 'mean time', cell: (side) => orUnknown(side.mean_duration_ms, duration) }]
}

function choiceColumns(comparison: FullComparison): Column[] {
  const { best_bet, frontier, sides } = comparison
  const chance = (_: FullSide, name: string) => orUnknown(estimateOf(comparison, name)?.chance ?? null, percent)
  const columns: Column[] = best_bet ? [{ title: 'chance', cell: chance }] : []
  if (Object.keys(sides).length <= 2 || frontier.length === 0) return columns
  return [...columns, { title: 'frontier', cell: (_, name) => (frontier.includes(name) ? 'yes' : '') }]
}
