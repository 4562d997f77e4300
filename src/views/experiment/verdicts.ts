import { sumOfTotals } from '../../analysis/spend.js'
import { dollars, exclusions, integer, plural, pValue, range, signed } from '../../basics/numbers.js'
import type { Difference, Experiment, FullComparison, FullSide, FullVerdict } from '../../domain/schema.js'
import { SIGNIFICANCE } from '../../stats/fisher.js'
import { callsText, cost } from '../figures.js'
import { figureName, isUneven, measuredIn, named, rankedSides, scoreText } from './table.js'

/** What a reader must know about the sides before comparing them. */
export function sideNotes(comparison: FullComparison, experiment: Experiment | undefined): string[] {
  const notes = new Set<string>()
  for (const [name, side] of rankedSides(comparison)) {
    const { budget_exhausted, ...leftOut } = side.excluded_by
    for (const gate of side.failed_gates) notes.add(`"${name}" ${gate}`)
    if (side.cost_doubt && measuredIn(side) > 0) notes.add(side.cost_doubt)
    if (budget_exhausted)
      notes.add(`"${name}" exhausted a budget in ${plural(budget_exhausted, 'execution')}, counted as failed`)
    if (exclusions(leftOut)) notes.add(`left out of ${name}: ${exclusions(leftOut)}`)
  }
  const { untouched_tests = 0 } = comparison
  if (untouched_tests > 0)
    notes.add(`left out: ${plural(untouched_tests, 'test')} that asked for no model that is swapped`)
  const [given, distinct] = [(experiment?.cases?.length ?? 0) - untouched_tests, comparison.coverage.planned]
  if (given > distinct)
    notes.add(`cases with equal inputs are repetitions of one, so ${integer(given)} count as ${integer(distinct)}`)
  const unsaid = [...notes].filter((note) => !comparison.reason.includes(note))
  return [...unsaid, ...stoppingLines(comparison, experiment), ...cacheLines(comparison), ...judgeLines(comparison)]
}

function stoppingLines(comparison: FullComparison, experiment: Experiment | undefined): string[] {
  const { saved, cost_unit } = comparison
  const lines: string[] = []
  if (saved) {
    const most = experiment?.ended === 'max_usd' ? experiment.stop_early?.max_usd : undefined
    const share = `${integer(saved.executions)} of ${plural(experiment?.planned ?? 0, 'execution')}`
    const price = saved.cost_usd === null ? '' : `, about ${dollars(saved.cost_usd)}`
    lines.push(`stopping ${most === undefined ? '' : `at the max_usd of ${dollars(most)} `}saved ${share}${price}`)
  }
  if (experiment?.stop_early && cost_unit === 'tokens') lines.push('without prices, the search counted tokens')
  if (isUneven(comparison) && comparison.cases !== null)
    lines.push("the sides ran different numbers of cases, so their means allow for how hard each one's were")
  return lines
}

function cacheLines({ sides }: FullComparison): string[] {
  const gaps = Object.entries(sides).flatMap(([name, { steady_cost_usd, mean_cost_usd }]) =>
    steady_cost_usd && mean_cost_usd
      ? { name, billed: mean_cost_usd, gap: Math.abs(Math.log(steady_cost_usd / mean_cost_usd)) }
      : [],
  )
  const [widest] = gaps.sort((a, b) => b.gap - a.gap)
  if (!widest) return []
  const example = `"${widest.name}" was billed ${dollars(widest.billed)} per execution`
  return [`costs are as if each side ran alone with a warm prompt cache; ${example}`]
}

function judgeLines({ sides }: FullComparison): string[] {
  const judges = sumOfTotals(Object.values(sides).map(({ judge }) => judge))
  return judges.calls > 0 ? [`judges: ${callsText(judges)}, ${cost(judges)}, in the totals but in no side's cost`] : []
}

/** A difference in a success rate, in percentage points. */
const points = (value: number): string => (value * 100).toFixed(1)

function withInterval({ mean, interval }: Difference, format: (value: number) => string, unit = ''): string {
  const bounds = interval ? ` (95%: ${range(interval, (value) => signed(value, format))})` : ''
  return `${signed(mean, format)}${unit}${bounds}`
}

interface Pair {
  name: string
  verdict: FullVerdict
  sides: FullSide[]
}

function pairsOf({ ranking, sides, baseline, against_baseline }: FullComparison): Pair[] {
  return ranking.flatMap((name) => {
    const verdict = name === baseline ? undefined : against_baseline[name]
    return verdict ? { name, verdict, sides: [baseline, name].flatMap((each) => sides[each] ?? []) } : []
  })
}

/** The difference in one figure, where `score` is `null` for the success rate. */
function figureText({ verdict }: Pair, score: string | null): string | undefined {
  const { success_difference, score_differences, p_value, pairs } = verdict
  const ofSuccess = success_difference && { ...success_difference, p_value }
  const difference = score === null ? ofSuccess : named(score_differences, score)
  if (!difference) return undefined
  // If every result is a tie, "0 to 0" would read as proof that the sides are equal.
  if (difference.mean === 0 && difference.interval?.high === 0)
    return `the same in every ${pairs ? 'case' : 'execution'}`
  const { mean, interval } = difference
  const possible = { mean, interval: interval && { low: Math.max(-1, interval.low), high: Math.min(1, interval.high) } }
  const text = score === null ? withInterval(possible, points, ' points') : withInterval(possible, scoreText)
  return difference.p_value === null ? text : `${text}, ${pValue(difference.p_value)}`
}

function rankingText(pair: Pair, { ranked_by }: FullComparison): string {
  const { better, withheld, sample_too_small, significance, score_differences, p_value } = pair.verdict
  const figure = figureText(pair, ranked_by)
  if (withheld) return `no verdict, since ${withheld}`
  if (!figure) return 'cannot be compared'
  if (better !== null) return `${figure}, a significant difference`
  if (sample_too_small)
    return `${figure}; the sample is too small: ${sampleSize(pair)} cannot be enough for any result to be significant`
  const p = (ranked_by === null ? p_value : score_differences[ranked_by]?.p_value) ?? 1
  if (p < significance) return `${figure}, but too few cases differ for it to be significant`
  if (p < SIGNIFICANCE)
    return `${figure}, not significant: with this many comparisons p must be below ${significance.toPrecision(2)}`
  return `${figure}, not significant`
}

function sampleSize({ verdict, sides }: Pair): string {
  if (verdict.pairs) return plural(verdict.pairs.compared, 'case')
  const [a = 0, b = 0] = sides.map(measuredIn)
  return a === b ? `${plural(a, 'run')} per side` : `${a} and ${b} runs`
}

function missingPairs({ verdict: { pairs } }: Pair): string {
  return pairs?.missing
    ? `, on ${plural(pairs.compared, 'case')}, leaving out ${integer(pairs.missing)} without a pair`
    : ''
}

/** A side against the baseline: in one line, and in full under a title. */
export interface VerdictText {
  summary: string
  title: string
  lines: string[]
}

export function verdictsOf(comparison: FullComparison): VerdictText[] {
  return pairsOf(comparison).map((pair) => {
    const { name: side, verdict } = pair
    const { better, cheaper, reason, withheld, token_difference, cost_difference_usd, score_differences } = verdict
    const ranking = rankingText(pair, comparison)
    const lines = [`${figureName(comparison)}: ${ranking}`]
    const others = [null, ...Object.keys(score_differences)].filter((score) => score !== comparison.ranked_by)
    for (const score of withheld ? [] : others) {
      const text = figureText(pair, score)
      if (text) lines.push(`${score ?? 'success rate'}: ${text}`)
    }
    if (token_difference) lines.push(`token difference: ${withInterval(token_difference, integer, ' per execution')}`)
    if (cost_difference_usd)
      lines.push(`cost difference: ${withInterval(cost_difference_usd, dollars, ' per execution')}`)
    if (better !== null) lines.push(`better: ${better}`)
    lines.push(cheaper === null ? `no verdict on cost: ${reason}` : `cheaper: ${cheaper}`)

    const words: string[] = []
    if (better !== null) words.push(better === side ? 'better' : 'worse')
    if (cheaper !== null) words.push(cheaper === side ? 'cheaper' : 'dearer')
    const summary = words.length > 0 ? `${ranking}; ${words.join(' and ')}` : ranking
    const on = missingPairs(pair)
    return { summary: `${side}${on}: ${summary}`, title: `${side} against ${comparison.baseline}${on}`, lines }
  })
}
