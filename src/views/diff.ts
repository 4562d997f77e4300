import type { Change, Figures } from '../analysis/diff/change.js'
import type { Diff } from '../analysis/diff.js'
import { dollars, integer, orUnknown, percent, plural, pValue } from '../basics/numbers.js'
import { COUNTERS } from '../model/tokens.js'
import { type Block, firstOf, tableOfFirst } from './document.js'
import { scoreText } from './experiment/table.js'

const MOST_ROWS = 25

const label = ({ id, side }: Change): string => (side === null ? id : `${id} [${side}]`)

const passes = ({ passed, failed }: Figures): string => (passed + failed === 0 ? '-' : `${passed}/${passed + failed}`)

const shift = (before: string, after: string): string => (before === after ? after : `${before} → ${after}`)

/** A figure that is not known in full shows its lower bound. */
function amount(figures: Figures, key: 'tokens' | 'cost_usd'): string {
  const known = figures.at_least[key]
  const shown = key === 'tokens' ? integer(known) : dollars(known)
  if (figures[key] !== null) return shown
  return known > 0 ? `${shown}+?` : '?'
}

function growth(before: Figures, after: Figures, key: 'tokens' | 'cost_usd'): string {
  const [earlier, later] = [before[key], after[key]]
  const text = shift(amount(before, key), amount(after, key))
  if (!earlier || later === null || !text.includes('→')) return text
  return `${text} (${later > earlier ? '+' : ''}${((later / earlier - 1) * 100).toFixed(1)}%)`
}

const hitRate = ({ cache_hit_rate }: Figures): string => orUnknown(cache_hit_rate, percent)

function remarks({ before, after, cold_cache }: Change): string {
  const notes = cold_cache ? ['cold cache'] : []
  if (before.replayed && after.replayed) notes.push('replayed: both')
  else if (before.replayed) notes.push('replayed: before')
  else if (after.replayed) notes.push('replayed: after')
  return notes.join(', ')
}

const CHANGE_COLUMNS = ['test', 'passed', 'tokens per execution', 'cache hits', 'cost per execution', '']

function row(change: Change): string[] {
  const { before, after } = change
  return [
    label(change),
    `${passes(before)} → ${passes(after)}`,
    growth(before, after, 'tokens'),
    shift(hitRate(before), hitRate(after)),
    growth(before, after, 'cost_usd'),
    remarks(change),
  ]
}

const size = ({ before, after, regressions, unknown }: Change): number =>
  (regressions.length > 0 ? 1e15 : 0) +
  (unknown.length > 0 ? 1e14 : 0) +
  Math.abs(after.failed - before.failed) * 1e10 +
  Math.abs(after.at_least.tokens - before.at_least.tokens)

function list(heading: string, items: readonly string[]): Block[] {
  const [lines, more] = firstOf(items, MOST_ROWS, 'line')
  return lines.length > 0 ? [{ heading }, { lines }, ...more] : []
}

function suiteTable({ before, after }: Diff['suite']): Block {
  const cells = (name: string, figures: Figures) => [
    name,
    ...COUNTERS.map((counter) => orUnknown(figures.counters[counter])),
    hitRate(figures),
    amount(figures, 'cost_usd'),
  ]
  const header = ['whole suite', 'input', 'output', 'cache write', 'cache read', 'cache hits', 'cost if live']
  return { table: [header, ...(before ? [cells('before', before)] : []), cells('after', after)] }
}

function scoreTable(changes: Change[]): Block[] {
  const scores = changes.flatMap((change) => change.scores.map((score) => ({ change, score })))
  return tableOfFirst(scores, MOST_ROWS, 'score', ['test', 'score', 'mean', ''], ({ change, score }) => [
    label(change),
    score.name,
    shift(orUnknown(score.before, scoreText), orUnknown(score.after, scoreText)),
    score.p_value === null ? '' : pValue(score.p_value),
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
  return table.length > 0 ? [{ heading: 'Added' }, ...table] : []
}

function regressionLines(change: Change, diff: Diff): string[] {
  const thresholds = { tokens: diff.threshold_percent, cost: diff.cost_threshold_percent }
  const lines = change.regressions.flatMap((kind) => {
    if (kind === 'pass_rate') return `the pass rate fell (${pValue(change.p_value ?? 1)})`
    if (kind !== 'score') return `${kind} grew by more than ${thresholds[kind]}%`
    const fallen = change.scores.filter(({ fell }) => fell)
    return fallen.map(({ name, p_value }) => `the score ${name} fell (${pValue(p_value ?? 1)})`)
  })
  if (lines.length === 0) return []
  return [`${label(change)}: ${lines.join(', and ')}${change.why ? ` (${change.why})` : ''}`]
}

function verdict(diff: Diff, changes: Change[]): Block[] {
  const { after, max_usd, exceeded } = diff.suite
  const regressions = changes.flatMap((change) => regressionLines(change, diff))
  if (exceeded) {
    regressions.unshift(
      `the suite would cost ${amount(after, 'cost_usd')}, over its ceiling of ${dollars(max_usd ?? 0)}`,
    )
  }
  if (diff.regressed) return list('Regressions', regressions)
  if (diff.inconclusive) return [{ heading: 'Inconclusive: what is missing could hide a regression' }]
  if (diff.tests.length === 0) return [{ heading: `Nothing was compared${max_usd === null ? '' : ' but the ceiling'}` }]
  const whole = diff.missing_data.length === 0
  return [{ heading: whole ? 'No regression' : 'No regression in what could be compared; some data is missing' }]
}

/** A comment on a pull request starts with the verdict, and a terminal ends with it. */
export function diffBlocks(diff: Diff, verdictFirst = false): Block[] {
  const tests = diff.tests.toSorted((a, b) => size(b) - size(a))
  const changes = tests.length > 1 ? [diff.overall, ...tests] : tests
  const priced = diff.priced_with ? `both priced with ${diff.priced_with}` : 'without prices'
  const [warnings, moreWarnings] = firstOf(diff.missing_data, MOST_ROWS, 'warning')
  const missing = [...warnings.map((line) => ({ warning: `Missing data: ${line}` })), ...moreWarnings]
  const figures = [
    { heading: `quickstarted diff: ${plural(tests.length, 'test')} in both runs, ${priced}` },
    suiteTable(diff.suite),
    ...tableOfFirst(changes, MOST_ROWS, 'test', CHANGE_COLUMNS, row),
    ...scoreTable(changes),
    ...addedTable(diff.added_usage),
    ...list('Gone: removed, skipped, or no longer calling a model', diff.gone),
    ...list('Not run in AFTER, which was filtered or interrupted', diff.not_run),
  ]
  const outcome = verdict(diff, changes)
  return verdictFirst ? [...outcome, ...missing, ...figures] : [...figures, ...missing, ...outcome]
}
