import type { Readings, RowChange, ScoreChange } from '../analysis/diff/change.js'
import type { Diff } from '../analysis/diff.js'
import { dollars, integer, orUnknown, percent, plural, pValue } from '../basics/numbers.js'
import { shorten } from '../basics/text.js'
import { COUNTERS } from '../domain/tokens.js'
import { SIGNIFICANCE } from '../stats/fisher.js'
import { type CaseAnswers, changedCaseBlocks } from './diff-cases.js'
import { type Block, firstWarnings, linesOfFirst, section, tableOfFirst, toMarkdown } from './document.js'
import { scoreText } from './experiment/table.js'
import { atLeast } from './figures.js'

const MOST_ROWS = 25
const LONGEST_NAME = 200
/** GitHub takes 65,536 characters, and a workflow may add a marker or a link. */
const MOST_IN_COMMENT = 60_000

const label = ({ id, side }: RowChange): string => shorten(side === null ? id : `${id} [${side}]`, LONGEST_NAME)

const passes = ({ passed, failed }: Readings): string => (passed + failed === 0 ? '-' : `${passed}/${passed + failed}`)

const shift = (before: string, after: string): string => (before === after ? after : `${before} → ${after}`)

/** A figure that is not known in full shows its lower bound. */
function amount(figures: Readings, key: 'tokens' | 'cost_usd'): string {
  const format = key === 'tokens' ? integer : dollars
  return figures[key] === null ? atLeast(figures.at_least[key], format) : format(figures.at_least[key])
}

function growth(before: Readings, after: Readings, key: 'tokens' | 'cost_usd'): string {
  const [earlier, later] = [before[key], after[key]]
  const text = shift(amount(before, key), amount(after, key))
  if (!earlier || later === null || !text.includes('→')) return text
  return `${text} (${later > earlier ? '+' : ''}${((later / earlier - 1) * 100).toFixed(1)}%)`
}

const hitRate = ({ cache_hit_rate }: Readings): string => orUnknown(cache_hit_rate, percent)

function rowNotes({ before, after, cold_cache, within_noise }: RowChange): string {
  const notes = cold_cache ? ['cold cache'] : []
  if (within_noise.length > 0) notes.push('within noise')
  if (before.replayed && after.replayed) notes.push('replayed: both')
  else if (before.replayed) notes.push('replayed: before')
  else if (after.replayed) notes.push('replayed: after')
  return notes.join(', ')
}

const CHANGE_COLUMNS = ['test', 'passed', 'tokens per execution', 'cache hits', 'cost per execution', '']

function row(change: RowChange, isOverall: boolean): string[] {
  const { before, after } = change
  return [
    label(change),
    `${passes(before)} → ${passes(after)}`,
    growth(before, after, 'tokens'),
    shift(hitRate(before), hitRate(after)),
    growth(before, after, 'cost_usd'),
    isOverall ? 'one execution of each' : rowNotes(change),
  ]
}

/** Regressions come first, then what is unknown, then changes in failures, and last changes in tokens. */
const importance = ({ before, after, regressions, unknown }: RowChange): number =>
  (regressions.length > 0 ? 1e15 : 0) +
  (unknown.length > 0 ? 1e14 : 0) +
  Math.abs(after.failed - before.failed) * 1e10 +
  Math.abs(after.at_least.tokens - before.at_least.tokens)

const list = (heading: string, items: readonly string[]): Block[] =>
  section(heading, linesOfFirst(items, MOST_ROWS, 'line'))

function suiteTable({ before, after }: Diff['suite']): Block {
  const cells = (name: string, figures: Readings) => [
    name,
    ...COUNTERS.map((counter) => orUnknown(figures.counters[counter])),
    hitRate(figures),
    amount(figures, 'cost_usd'),
  ]
  const header = ['whole suite', 'input', 'output', 'cache write', 'cache read', 'cache hits', 'cost if live']
  return { table: [header, ...(before ? [cells('before', before)] : []), cells('after', after)] }
}

function scoreTable(changes: RowChange[], overall: RowChange): Block[] {
  // The overall row shows its p-value only if that is small: a large one would seem to deny a clear loss in one test.
  const isTelling = (change: RowChange, p: number) => change !== overall || p < SIGNIFICANCE
  const scores = changes.flatMap((change) => change.scores.map((score) => ({ change, score })))
  scores.sort((a, b) => Number(b.score.fell) - Number(a.score.fell))
  return tableOfFirst(scores, MOST_ROWS, 'score', ['test', 'score', 'mean', ''], ({ change, score }) => [
    label(change),
    score.lower_is_better ? `${score.name} (lower is better)` : score.name,
    shift(orUnknown(score.before, scoreText), orUnknown(score.after, scoreText)),
    score.p_value !== null && isTelling(change, score.p_value) ? pValue(score.p_value) : '',
  ])
}

function addedTable(added: Diff['added_usage']): Block[] {
  const dearestFirst = Object.entries(added).sort(
    ([, a], [, b]) => b.at_least.cost_usd - a.at_least.cost_usd || b.at_least.tokens - a.at_least.tokens,
  )
  const header = ['test', 'passed', 'tokens per execution', 'cost per execution']
  const table = tableOfFirst(dearestFirst, MOST_ROWS, 'test', header, ([name, figures]) => [
    name,
    passes(figures),
    amount(figures, 'tokens'),
    amount(figures, 'cost_usd'),
  ])
  return section('Added', table)
}

function regressionLines(change: RowChange, diff: Diff): string[] {
  const thresholds = { tokens: diff.threshold_percent, cost: diff.cost_threshold_percent }
  const lines = change.regressions.flatMap((kind) => {
    if (kind === 'pass_rate') return `the pass rate fell (${pValue(change.p_value ?? 1)})`
    if (kind !== 'score') return `${kind} grew by more than ${thresholds[kind]}%`
    const fallen = change.scores.filter(({ fell }) => fell)
    return fallen.map(
      ({ name, p_value, lower_is_better }) =>
        `the score ${name} ${lower_is_better ? 'rose' : 'fell'} (${pValue(p_value ?? 1)})`,
    )
  })
  if (lines.length === 0) return []
  return [`${label(change)}: ${lines.join(', and ')}${change.why ? ` (${change.why})` : ''}`]
}

function verdict(diff: Diff, changes: RowChange[]): Block[] {
  const { after, max_usd, exceeded } = diff.suite
  const regressions = changes.flatMap((change) => regressionLines(change, diff))
  if (exceeded) {
    const usd = after.at_least.cost_usd > (max_usd ?? 0) ? `would cost ${amount(after, 'cost_usd')},` : 'may be'
    regressions.unshift(`the suite ${usd} over its ceiling of ${dollars(max_usd ?? 0)}`)
  }
  if (diff.regressed) return list('Regressions', regressions)
  if (diff.inconclusive) return [{ heading: 'Inconclusive: what is missing could hide a regression' }]
  if (diff.tests.length === 0) return [{ heading: `Nothing was compared${max_usd === null ? '' : ' but the ceiling'}` }]
  const worse = diff.changed_cases.filter((changed) => changed.worse).length
  const scope = diff.missing_data.length === 0 ? '' : ' in what could be compared; some data is missing'
  return [{ heading: `No regression${scope}${worse > 0 ? `, although ${plural(worse, 'case')} got worse` : ''}` }]
}

/** Says why a small p-value or a growth past the threshold, which the tables show, is no regression. */
function whatLuckExplains({ significance: { each, overall }, tests }: Diff, changes: RowChange[]): Block[] {
  const isNear = (p: number | null) => p !== null && p < SIGNIFICANCE
  const isExcused = ({ fell, p_value, before, after, lower_is_better }: ScoreChange) =>
    !fell && isNear(p_value) && (lower_is_better ? (after ?? 0) > (before ?? 0) : (after ?? 0) < (before ?? 0))
  const lines: string[] = []
  if (changes.some(({ scores }) => scores.some(isExcused))) {
    const pooled = tests.length > 1 ? `, or below ${overall.toPrecision(2)} over all of them` : ''
    lines.push(`with this many comparisons, a loss counts if p is below ${each.toPrecision(2)} in one test${pooled}`)
  }
  if (tests.some(({ within_noise }) => within_noise.length > 0)) {
    lines.push('within noise: runs of the same code can differ this much. More cases or repetitions would tell')
  }
  return lines.length > 0 ? [{ lines }] : []
}

/** For a pull request: the verdict first, and as much of the rest as a comment can hold. */
export function diffComment(diff: Diff, answers: CaseAnswers): string {
  const { outcome, missing, cases, figures } = partsOf(diff, answers)
  const parts: string[] = []
  let room = MOST_IN_COMMENT
  for (const block of [...outcome, ...missing, ...cases, ...figures]) {
    const part = toMarkdown([block])
    if (part.length >= room) return [...parts, toMarkdown([{ lines: [CUT_SHORT] }])].join('\n')
    parts.push(part)
    room -= part.length + 1
  }
  return parts.join('\n')
}

const CUT_SHORT = 'The rest is too long for a comment. diff --json gives all of it'

/** For a terminal, where the verdict is read last. */
export function diffBlocks(diff: Diff, answers: CaseAnswers): Block[] {
  const { outcome, missing, cases, figures } = partsOf(diff, answers)
  return [...figures, ...cases, ...missing, ...outcome]
}

function partsOf(diff: Diff, answers: CaseAnswers) {
  const tests = diff.tests.toSorted((a, b) => importance(b) - importance(a))
  const changes = tests.length > 1 ? [diff.overall, ...tests] : tests
  const priced = diff.priced_with ? `both priced with ${diff.priced_with}` : 'without prices'
  const warnings = diff.missing_data.map((line) => `Missing data: ${line}`)
  const missing = firstWarnings(warnings, MOST_ROWS)
  const figures = [
    {
      heading: `quickstarted diff: ${plural(new Set(tests.map(({ id }) => id)).size, 'test')} in both runs, ${priced}`,
    },
    suiteTable(diff.suite),
    ...tableOfFirst(changes, MOST_ROWS, 'test', CHANGE_COLUMNS, (change) => row(change, change === diff.overall)),
    ...scoreTable(changes, diff.overall),
    ...whatLuckExplains(diff, changes),
    ...addedTable(diff.added_usage),
    ...list('Gone: removed, skipped, or no longer calling a model', diff.gone),
    ...list('Not run in AFTER, which was filtered or interrupted', diff.not_run),
  ]
  return { outcome: verdict(diff, changes), missing, cases: changedCaseBlocks(diff.changed_cases, answers), figures }
}
