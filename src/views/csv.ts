import { sessionsIn } from '../analysis/sessions.js'
import { plain } from '../basics/text.js'
import type { Evidence, Session, UsageRecord } from '../domain/schema.js'
import { COUNTERS } from '../domain/tokens.js'
import { whyMissing } from '../verdicts/trial.js'

const PLACE_COLUMNS = ['project', 'file', 'test', 'side', 'repetition', 'attempt', 'classification', 'session']
const SPEND_COLUMNS = [...COUNTERS, 'estimated_cost_usd']
const HEADER = [
  ...PLACE_COLUMNS,
  ...['model', 'origin', 'priced_as', 'cost_status'],
  ...SPEND_COLUMNS,
  'premium_requests',
  ...SPEND_COLUMNS.map((column) => `not_billed_${column}`),
  ...['run_id', 'run_started_at', 'commit', 'branch', 'case'],
  ...['started_at', 'duration_ms', 'finish_reason', 'cache_break', 'reported_cost_usd', 'missing'],
]
const NO_SPEND = SPEND_COLUMNS.map(() => '').join()

export const decimal = (usd: number | null | undefined): string => usd?.toFixed(9).replace(/\.?0+$/, '') ?? ''

export function cell(text: string | null | undefined): string {
  if (!text) return ''
  // A spreadsheet runs a cell that starts like a formula, also after it has split a line at semicolons.
  const inert = plain(text).replace(/(^|;)(\s*[=+\-@＝＋－＠])/g, "$1'$2")
  return /[",;]/.test(inert) ? `"${inert.replaceAll('"', '""')}"` : inert
}

const cellsOfNames = new Map<string | null | undefined, string>()

/** `cell`, remembered: a model's or a file's name is in every row of a large run. */
function nameCell(text: string | null | undefined): string {
  const known = cellsOfNames.get(text) ?? cell(text)
  cellsOfNames.set(text, known)
  return known
}

function usageCells(record: UsageRecord): string {
  const { model, origin, priced_as, cost_status, tokens, estimated_cost_usd, premium_requests } = record
  const usd = cost_status === 'unpriced' ? '' : decimal(estimated_cost_usd)
  const spend = `${tokens.input ?? ''},${tokens.output ?? ''},${tokens.cache_write ?? ''},${tokens.cache_read ?? ''},${usd}`
  const figures = origin === 'live' ? `${spend},${premium_requests ?? ''},${NO_SPEND}` : `${NO_SPEND},,${spend}`
  return `${nameCell(model)},${origin},${nameCell(priced_as)},${cost_status},${figures}`
}

function callCells(record: UsageRecord): string {
  const { started_at, duration_ms, finish_reason, cache_break, origin, reported_cost_usd } = record
  const reported = origin === 'live' ? decimal(reported_cost_usd) : ''
  return `${cell(started_at)},${duration_ms ?? ''},${nameCell(finish_reason)},${cache_break?.kind ?? ''},${reported}`
}

/** The cells that all rows of an execution share: before the session's path, after the usage, and at the end. */
type SharedCells = [leading: string, middle: string, last: string]

function* rowsOf(session: Session, name: string, [leading, middle, last]: SharedCells): Generator<string> {
  for (const [{ records }, path] of sessionsIn(session, name)) {
    const place = `${leading},${cell(path)}`
    for (const record of records) yield `${place},${usageCells(record)},${middle},${callCells(record)},${last}\r\n`
  }
}

/** One row per call and no subtotals, so a column's sum counts nothing twice. Unknown is an empty cell. */
export function* csvReport({ run, tests, outside_tests }: Evidence): Generator<string> {
  yield `${HEADER.join()}\r\n`
  const runCells = [run.id, run.started_at, run.commit, run.branch].map(cell).join()
  for (const test of tests) {
    const testCells = `${nameCell(test.project)},${nameCell(test.file)},${cell(test.name)}`
    for (const execution of test.executions) {
      const { side, repetition, attempt, classification } = execution
      const leading = `${testCells},${nameCell(side)},${repetition},${attempt},${classification}`
      yield* rowsOf(execution, '', [leading, `${runCells},${cell(execution.case)}`, whyMissing(execution) ?? ''])
    }
  }
  for (const session of outside_tests)
    yield* rowsOf(session, session.name, [`,${nameCell(session.file)},,,,,`, `${runCells},`, ''])
}
