import { type PartCost, partLabel } from '../analysis/cost-by-part.js'
import { expenseOf } from '../analysis/expense.js'
import type { CallGroup, CallSite, Explanation, PlacedCall } from '../analysis/explain.js'
import { duration, integer, orUnknown, percent, plural } from '../basics/numbers.js'
import type { Evidence, Test, UsageRecord } from '../domain/schema.js'
import { totalsOf } from '../domain/tally.js'
import { sum } from '../stats/intervals.js'
import { recordNotes } from './call-notes.js'
import type { Block } from './document.js'
import { callCount, callsText, cost, counterCells, countIn, promptCount } from './figures.js'
import { findingBlocks } from './findings.js'
import { shortfallLines, title, totalLines } from './headline.js'
import { callCost, groupRows, USAGE_COLUMNS } from './usage-rows.js'

const MOST_FINDINGS = 5

/** `shown` has the rows to print: those of `whole`, or the first of each list. */
export function explanationBlocks(whole: Explanation, shown: Explanation, evidence: Evidence): Block[] {
  const { test, totals, billed, calls, findings } = whole
  const records = calls.map(({ record }) => record)
  const lines = [...totalLines(totals, records), ...(test === null ? shortfallLines(evidence) : [])]
  if (!billed) lines.push('No call was live, so the costs below are what the calls would have cost.')
  const heading: Block[] = [{ heading: test ?? title(evidence) }, { lines }]
  if (calls.length === 0) return [...heading, ...rejections(whole)]

  const { left_out = {} } = shown
  const table = (list: string, rows: string[][]): Block[] => {
    const more = left_out[list] ? [{ lines: [`and ${integer(left_out[list])} more`] }] : []
    return rows.length > 1 ? [{ table: rows }, ...more] : []
  }
  const brokenDown = whole.models.flatMap((model) => model.records)
  const several = (groups: CallGroup[]) => (groups.length > 1 ? groups : [])
  const found = findingBlocks({ findings, tests: evidence.tests }, shown === whole ? findings.length : MOST_FINDINGS)
  const none = billed ? 'No findings' : 'No findings, since only live calls have any'
  const isPart = found.length === 0 && evidence.findings?.some((finding) => finding.test === test && test !== null)
  const more = 'More: name a test, add --case NAME or --side NAME, or add --all for every row'
  return [
    ...heading,
    ...table('tests', groupRows('test', shown.tests)),
    ...table('sides', groupRows('side, with its judges', several(shown.sides))),
    ...table('cases', groupRows('case', several(shown.cases))),
    ...table('parts', partRows(shown.parts, brokenDown, whole.parts)),
    ...table('tools', toolRows(shown)),
    ...table('children', childRows(shown.children)),
    ...table('models', groupRows('model', shown.models)),
    ...table('calls', callRows(shown.calls, whole, evidence)),
    ...rejections(whole),
    ...(found.length > 0 ? found : [{ heading: isPart ? 'No findings about these calls alone' : none }]),
    ...unchecked(records),
    ...(Object.keys(left_out).length > 0 ? [{ lines: ['', more] }] : []),
  ]
}

/** A lack of findings says nothing about calls whose prompts we never saw. */
function unchecked(records: readonly UsageRecord[]): Block[] {
  const unread = totalsOf(records.filter(({ prompt_parts }) => !prompt_parts))
  return unread.calls > 0
    ? [{ lines: [`Not checked for waste in the prompt: ${callsText(unread)} without a breakdown.`] }]
    : []
}

/** `all` are the prompt parts of `records`, and `parts` those of them that get a row. Shares are of `all`. */
export function partRows(parts: readonly PartCost[], records: readonly UsageRecord[], all = parts): string[][] {
  const { totals } = expenseOf(records)
  const isCacheKnown = records.some(({ tokens, counts_complete }) => tokens.cache_read !== null || counts_complete)
  const whole = sum(all.map(({ tokens }) => tokens))
  const rows = parts.map((part) => [
    partLabel(part),
    countIn(totals, part.tokens),
    percent(part.tokens / (whole || 1)),
    isCacheKnown ? countIn(totals, part.cached) : '?',
    cost(part),
  ])
  return [['part (estimated)', 'tokens', 'share', 'cached', 'cost'], ...rows]
}

function toolRows({ tools }: Explanation): string[][] {
  const rows = tools.map((tool) => [
    tool.name ?? '',
    integer(tool.calls),
    integer(tool.definition_tokens),
    integer(tool.tokens - tool.definition_tokens),
    cost(tool),
  ])
  return [['tool (estimated)', 'calls', 'definition', 'results', 'cost'], ...rows]
}

/** A child's row includes its own children, whose rows follow it. */
function childRows(children: Explanation['children']): string[][] {
  if (children.every(({ name }) => name === '')) return []
  const rows = children.map(({ name, with_children }) => {
    const { not_billed } = with_children
    const totals = not_billed ?? with_children
    return [name || '(no child)', callCount(totals), ...counterCells(totals), not_billed ? 'not billed' : cost(totals)]
  })
  return [['child, with its children', ...USAGE_COLUMNS], ...rows]
}

/** Times count from the first of all the calls, whether or not that is shown. */
function callRows(shown: readonly PlacedCall[], { test, calls }: Explanation, { tests }: Evidence): string[][] {
  const start = Date.parse(calls.find(({ record }) => record.started_at)?.record.started_at ?? '')
  const time = (ms: number | undefined) => (ms === undefined || Number.isNaN(ms) ? '?' : duration(ms))
  const owners = new Map<string | null, Test>(tests.map((each) => [each.id, each]))
  const labelOf = (call: PlacedCall) => {
    const owner = owners.get(call.test)
    const names = test === null ? [owner?.name ?? 'outside tests'] : []
    if (owner && owner.executions.length > 1) names.push(briefExecutionName(call))
    return [...names, call.child, call.record.model ?? '?'].filter(Boolean).join(' > ')
  }
  const notes = shown.map(({ record }) => recordNotes(record).join('; '))
  // Tables align this column to the right. Padding the notes to one width aligns them to the left.
  const width = notes.reduce((widest, { length }) => Math.max(widest, length), 0)
  const rows = shown.map((call, at) => {
    const { tokens, started_at, first_byte_ms, duration_ms } = call.record
    return [
      labelOf(call),
      time(Date.parse(started_at ?? '') - start),
      time(first_byte_ms),
      time(duration_ms),
      promptCount(tokens),
      orUnknown(tokens.cache_read),
      orUnknown(tokens.output),
      callCost(call.record),
      notes[at]?.padEnd(width) ?? '',
    ]
  })
  const noun = shown.length < calls.length ? 'dearest calls' : 'call'
  return [[noun, 'start', 'first byte', 'took', 'prompt', 'cached', 'output', 'cost', ''], ...rows]
}

function briefExecutionName({ execution }: CallSite): string {
  if (!execution) return ''
  const attempt = execution.attempt > 1 ? `attempt ${execution.attempt}` : ''
  return [execution.side, execution.case, `#${execution.repetition}`, attempt].filter(Boolean).join(' ')
}

function rejections({ rejected }: Explanation): Block[] {
  if (rejected.length === 0) return []
  const statuses = [...new Set(rejected.map(({ status }) => status))].sort().join(', ')
  return [{ lines: [`The vendor rejected ${plural(rejected.length, 'attempt')} (status ${statuses}).`] }]
}
