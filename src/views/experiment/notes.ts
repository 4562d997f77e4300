import { plural, range, signed } from '../../basics/numbers.js'
import type { Experiment, FullComparison } from '../../domain/schema.js'
import { columnOf, coverageText, isCheaper, isLowerBetter, named, scoreText, sideOf, times } from './table.js'
import { sideNotes } from './verdicts.js'

const MOST_PASSED_OVER = 2

/** The lines that follow the table of sides. */
export function experimentNotes(comparison: FullComparison, experiment?: Experiment, mostLevels = Infinity): string[] {
  return [
    ...sideNotes(comparison, experiment),
    ...factorLines(comparison, mostLevels),
    ...decidingLines(comparison, experiment),
  ]
}

/**
 * The intervals that decided `recommended`: for the sides to ship, and for those whose 95% interval against the
 * baseline lies inside the margin, and so looks like a proof.
 */
function decidingLines(comparison: FullComparison, experiment: Experiment | undefined): string[] {
  const { ranking, recommended, best_bet, against_baseline, ranked_by } = comparison
  if (!experiment) return []
  const looksProved = (side: string) => {
    const verdict = named(against_baseline, side)
    const { interval } =
      (ranked_by === null ? verdict?.success_difference : verdict?.score_differences[ranked_by]) ?? {}
    const isInside = interval && (isLowerBetter(comparison) ? -interval.high : interval.low) >= -experiment.margin
    const decidedByBaseline = sideOf(comparison, side)?.lead?.over === comparison.baseline
    return isInside && decidedByBaseline && (recommended === null || isCheaper(comparison, side, recommended))
  }
  const chosen = ranking.filter((side) => side === recommended || side === best_bet?.side)
  const passedOver = ranking.filter((side) => !chosen.includes(side) && looksProved(side)).slice(0, MOST_PASSED_OVER)
  const lines = [...chosen, ...passedOver].flatMap((side) => {
    const lead = sideOf(comparison, side)?.lead
    if (!lead) return []
    const shown = (value: number) => signed(Math.min(1, Math.max(-1, value)), scoreText)
    const { cases = comparison.coverage.run } = lead
    const basis =
      cases < comparison.coverage.run ? `, on ${coverageText(comparison, { run: cases, planned: cases })}` : ''
    const caution = lead.at_worst ? ', with missing results at their worst' : ''
    return `  ${side} over ${lead.over}, in ${lead.figure ?? 'success rate'}${basis}${caution}: ${shown(lead.mean)} (${range(lead.interval, shown)})`
  })
  const bound = experiment.margin === 0 ? '0' : `-${experiment.margin}`
  return lines.length > 0 ? [`the lead that decides; a proof needs its interval to stay above ${bound}`, ...lines] : []
}

/** For each deciding figure that the factors of a grid move or, if they move none, for the one that ranks. */
function factorLines(comparison: FullComparison, most: number): string[] {
  const { factor_effects, figures, ranked_by } = comparison
  const effects = Object.values(factor_effects).flatMap((byLevel) => Object.values(byLevel))
  const moved = [...figures.keys()].filter((column) => effects.some(({ differences }) => differences[column]))
  const columns = moved.length > 0 ? moved : [columnOf(comparison, ranked_by)]
  return columns.slice(0, most).flatMap((column) => effectLines(comparison, column, most))
}

/** For each factor, its levels against the first, the best first. */
function effectLines({ factor_effects, figures }: FullComparison, column: number, mostLevels: number): string[] {
  const direction = figures[column]?.lower_is_better ? -1 : 1
  const lines = Object.entries(factor_effects).map(([factor, byLevel]) => {
    const effects = Object.entries(byLevel).map(([level, { differences, cost_ratio, is_first }]) => {
      return { level, difference: differences[column] ?? null, cost_ratio, is_first }
    })
    const merit = ({ difference }: (typeof effects)[number]) => (difference === null ? -2 : direction * difference)
    const others = effects.filter(({ is_first }) => !is_first).sort((a, b) => merit(b) - merit(a))
    const texts = others.slice(0, mostLevels).map(({ level, difference, cost_ratio }) => {
      const quality = difference === null ? '?' : signed(difference, scoreText)
      return `${level} ${quality}${cost_ratio === null ? '' : ` at ${times(cost_ratio)}`}`
    })
    if (others.length > mostLevels) texts.push(`and ${plural(others.length - mostLevels, 'more level')}`)
    return `  ${factor}, against ${effects.find(({ is_first }) => is_first)?.level}: ${texts.join(', ')}`
  })
  return lines.length > 0
    ? [`each factor's effect on ${figures[column]?.score ?? 'success rate'} and cost`, ...lines]
    : []
}
