import { partLabel } from '../analysis/cost-by-part.js'
import type { Explanation, Place, PlacedCall } from '../analysis/explain.js'
import { duration, integer, orUnknown, percent, plural } from '../basics/numbers.js'
import type { Evidence } from '../model/schema.js'
import { totalsOf } from '../model/tally.js'
import { promptSize } from '../model/tokens.js'
import { sum } from '../stats/intervals.js'
import { recordNotes } from './call-notes.js'
import { type Block, firstOf, tableOfFirst } from './document.js'
import { callsText, cost } from './figures.js'
import { findingBlocks } from './findings.js'
import { shortfalls, title, totalLines } from './headline.js'
import { byExpense, USAGE_COLUMNS, usageCells } from './usage-rows.js'

const MOST_ROWS = 20
const MOST_CALLS = { run: 20, test: 200 }

export function explanationBlocks(explanation: Explanation, evidence: Evidence): Block[] {
  const { test, totals, billed, children, models, calls, findings } = explanation
  const lines = totalLines(totals)
  const missing = test === null ? shortfalls(evidence) : []
  if (missing.length > 0) lines.push(`incomplete: ${missing.join('; ')}`)
  if (!billed) lines.push('No call was live, so the costs below are what the calls would have cost.')
  const heading: Block[] = [{ heading: test ?? title(evidence) }, { lines }]
  if (calls.length === 0) return [...heading, ...rejections(explanation)]

  const found = findingBlocks({ findings, tests: evidence.tests }, MOST_ROWS)
  const none = billed ? 'No findings' : 'No findings, since only live calls have any'
  return [
    ...heading,
    ...partTable(explanation),
    ...toolTable(explanation),
    ...(children.some(({ name }) => name !== '') ? usageTable('child', children) : []),
    ...usageTable('model', models),
    ...callTable(explanation, evidence),
    ...rejections(explanation),
    ...(found.length > 0 ? found : [{ heading: none }]),
    ...unchecked(explanation),
  ]
}

/** A lack of findings says nothing about calls whose prompts we never saw. */
function unchecked({ calls }: Explanation): Block[] {
  const unread = totalsOf(calls.map(({ record }) => record).filter(({ prompt_parts }) => !prompt_parts))
  return unread.calls > 0
    ? [{ lines: [`Not checked for waste in the prompt: ${callsText(unread)} without a breakdown.`] }]
    : []
}

function partTable({ parts }: Explanation): Block[] {
  const all = sum(parts.map(({ tokens }) => tokens))
  return tableOfFirst(parts, MOST_ROWS, 'part', ['part (estimated)', 'tokens', 'share', 'cached', 'cost'], (part) => [
    partLabel(part),
    integer(part.tokens),
    percent(part.tokens / (all || 1)),
    integer(part.cached),
    cost(part),
  ])
}

function toolTable({ tools }: Explanation): Block[] {
  const header = ['tool (estimated)', 'calls', 'definition', 'results', 'cost']
  return tableOfFirst(tools, MOST_ROWS, 'tool', header, (tool) => [
    tool.name ?? '',
    integer(tool.calls),
    integer(tool.definition_tokens),
    integer(tool.tokens - tool.definition_tokens),
    cost(tool),
  ])
}

function usageTable(noun: string, groups: Explanation['models']): Block[] {
  const dearestFirst = groups.toSorted((a, b) => byExpense(a.totals, b.totals))
  return tableOfFirst(dearestFirst, MOST_ROWS, 'row', [noun, ...USAGE_COLUMNS], ({ name, totals }) => [
    name || '(no child)',
    ...usageCells(totals),
  ])
}

function callTable({ test, calls }: Explanation, { tests }: Evidence): Block[] {
  const [shown, more] = firstOf(calls, test === null ? MOST_CALLS.run : MOST_CALLS.test, 'call')
  const start = Date.parse(shown.find(({ record }) => record.started_at)?.record.started_at ?? '')
  const time = (ms: number | undefined) => (ms === undefined || Number.isNaN(ms) ? '?' : duration(ms))
  const labelOf = (call: PlacedCall) => {
    const owner = tests.find(({ id }) => id === call.test)
    const names = test === null ? [owner?.name ?? 'outside tests'] : []
    if (owner && owner.executions.length > 1) names.push(executionName(call))
    return [...names, call.child, call.record.model ?? '?'].filter(Boolean).join(' > ')
  }
  const notes = shown.map(({ record }) => recordNotes(record).join('; '))
  // Tables align figures to the right, and notes are text.
  const width = Math.max(...notes.map(({ length }) => length))
  const rows = shown.map((call, at) => {
    const { tokens, started_at, first_byte_ms, duration_ms } = call.record
    return [
      labelOf(call),
      time(Date.parse(started_at ?? '') - start),
      time(first_byte_ms),
      time(duration_ms),
      tokens.input === null ? '?' : integer(promptSize(tokens)),
      orUnknown(tokens.cache_read),
      orUnknown(tokens.output),
      cost(call.record),
      notes[at]?.padEnd(width) ?? '',
    ]
  })
  const header = ['call', 'start', 'first byte', 'took', 'prompt', 'cached', 'output', 'cost', '']
  return [{ table: [header, ...rows] }, ...more]
}

function executionName({ execution }: Place): string {
  if (!execution) return ''
  const attempt = execution.attempt > 1 ? `attempt ${execution.attempt}` : ''
  return [execution.side, execution.case, `#${execution.repetition}`, attempt].filter(Boolean).join(' ')
}

function rejections({ rejected }: Explanation): Block[] {
  if (rejected.length === 0) return []
  const statuses = [...new Set(rejected.map(({ status }) => status))].sort().join(', ')
  return [{ lines: [`The vendor rejected ${plural(rejected.length, 'attempt')} (status ${statuses}).`] }]
}
