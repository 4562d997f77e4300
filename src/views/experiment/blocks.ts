import { integer, plural } from '../../basics/numbers.js'
import { compareText, shorten } from '../../basics/text.js'
import type { FullComparison, Test } from '../../domain/schema.js'
import { comparisonOf } from '../../evidence/comparison.js'
import type { Grid } from '../../verdicts/bet/factors.js'
import { type CellResult, caseRowsOf, caseTableOf, firstFigure } from '../answers/case-table.js'
import { type Block, NAME_WIDTH } from '../document.js'
import { indented } from '../transcript.js'
import { testLabel } from '../usage-rows.js'
import { adviceOf } from './advice.js'
import { experimentNotes } from './notes.js'
import { coverageText, figureName, isLikely, named, qualityFormat, sidesThatDecide, sideTable } from './table.js'
import { verdictsOf } from './verdicts.js'

const DIFFERING_CASES = 5
const SIDE_COLUMN_WIDTH = 20
const MOST_SIDE_COLUMNS = 6
const MOST_LEVELS = 3

/** An `ab` test's advice, its ranked table and the cases that decide it. Without `mostSides`, nothing is cut. */
export function comparisonBlocks(test: Test, mostSides = Infinity): Block[] {
  const whole = comparisonOf(test)
  if (!whole) return []
  const comparison = { ...whole, ranking: sidesToShow(whole, mostSides) }
  const inFull = mostSides === Infinity

  const heading = [`A/B: ${testLabel(test)}`]
  const { cases, coverage } = whole
  if (cases !== null || coverage.run < coverage.planned) heading.push(coverageText(whole, coverage))
  if (whole.from_recordings) heading.push('from recordings')
  const notes = [
    ...hiddenSides(whole, comparison.ranking),
    ...experimentNotes(comparison, test.experiment, inFull ? Infinity : MOST_LEVELS),
    ...verdictLines(comparison, inFull, whole.ranking.length),
  ]
  const advice = adviceOf(whole, test.experiment)
  return [
    { heading: heading.join(', ') },
    { lines: advice.flatMap(({ lead, text, details }) => [`${lead}: ${text}`, ...indented(details)]) },
    { table: sideTable(comparison, inFull ? Infinity : undefined, NAME_WIDTH) },
    { lines: notes },
    ...differingCases(test, comparison),
  ]
}

/**
 * Always the sides that the advice rests on. Then, best first, the frontier until there are twice `most` sides, the
 * likely sides until there are one and a half times `most`, and any others until there are `most`.
 */
function sidesToShow(comparison: FullComparison, most: number): string[] {
  const { ranking, frontier } = comparison
  const shown = new Set(sidesThatDecide(comparison))
  for (const side of ranking) if (frontier.includes(side) && shown.size < 2 * most) shown.add(side)
  for (const side of ranking) if (isLikely(comparison, side) && shown.size < 1.5 * most) shown.add(side)
  for (const side of ranking) if (shown.size < most) shown.add(side)
  return ranking.filter((side) => shown.has(side))
}

function hiddenSides({ ranking, frontier }: FullComparison, shown: string[]): string[] {
  if (shown.length === ranking.length) return []
  const onFrontier = frontier.filter((side) => !shown.includes(side)).length
  const more = plural(ranking.length - shown.length, 'more side')
  return [`and ${more}, ${onFrontier > 0 ? integer(onFrontier) : 'none'} of them on the frontier`]
}

function verdictLines(comparison: FullComparison, inFull: boolean, sides: number): string[] {
  const { ranking, baseline, recommended, best_bet, stopped_early } = comparison
  if (inFull || sides <= 2) return verdictsOf(comparison).flatMap(({ title, lines }) => [title, ...indented(lines)])
  // A side that the search stopped early ran too few cases for its line to say much.
  const matters = (side: string) => side === recommended || side === best_bet?.side || !stopped_early.includes(side)
  const isSearched = stopped_early.length > 0 && sides > 3
  const shown = isSearched ? ranking.filter(matters).slice(0, 3) : ranking
  const summaries = verdictsOf({ ...comparison, ranking: shown }).map(({ summary }) => summary)
  return summaries.length > 0 ? [`${figureName(comparison)} against ${baseline}`, ...indented(summaries)] : []
}

function differingCases(test: Test, comparison: FullComparison): Block[] {
  const { ranked_by, cases } = comparison
  if (cases === null) return []
  const ranking = comparison.ranking.slice(0, MOST_SIDE_COLUMNS)
  const whole = caseTableOf(test)
  const figure = firstFigure(whole.figures, comparison)
  const cellText = ({ value, label }: CellResult) => {
    if (value === undefined) return label.words
    const text = qualityFormat(figure.name)(value)
    return figure.name === null || label.kind === 'passed' ? text : `${text} ${label.words}`
  }
  const columns = ranking.map((side) => whole.sides.indexOf(side))
  const shown = whole.cases.map((each) => ({ ...each, executions: columns.map((at) => each.executions[at] ?? []) }))
  const rows = caseRowsOf({ ...whole, cases: shown }, figure)
    .filter(({ spread }) => spread > 0)
    .sort((a, b) => b.spread - a.spread || compareText(a.name, b.name))
    .slice(0, DIFFERING_CASES)
    .map(({ name, results }) => [name, ...results.map(cellText)])
  const sides = headingsOf(ranking, test.experiment?.factors)
  const title = `cases that differ most${figure.name === ranked_by ? '' : ` in ${figure.name}`}`
  return rows.length > 0 ? [{ table: [[title, ...sides], ...rows] }] : []
}

/** A grid's sides go by their levels alone. Names stay whole if two would read alike once they are cut. */
function headingsOf(sides: readonly string[], grid: Grid = {}): readonly string[] {
  const short = sides.map((side) => {
    const levels = named(grid, side)
    return shorten(levels ? Object.values(levels).join(', ') : side, SIDE_COLUMN_WIDTH)
  })
  return new Set(short).size === sides.length ? short : sides
}
