import { type Group, groupBy } from '../basics/groups.js'
import { integer, plural } from '../basics/numbers.js'
import { trialsOf } from '../domain/pass-rate.js'
import type { RawExecution, RawTest } from '../domain/raw.js'
import type { Failure } from '../domain/schema.js'
import { type Block, firstOf } from './document.js'
import { failureNote, failureText } from './failure-text.js'
import { testLabel } from './usage-rows.js'

const FEW = { tests: 5, sides: 6, reasons: 3 }
const ALL = { tests: Infinity, sides: Infinity, reasons: Infinity }
const MESSAGE_WIDTH = 140

/** Executions that failed alike. */
type Reason = Group<{ failure: Failure | undefined; text: string; note: string | undefined; case: string | undefined }>

/**
 * Why executions failed, by side and message, in `ab` tests and in tests that ran several times.
 * Vitest says nothing of these when the test passes. Evidence has no messages, and then gives kinds and places.
 */
export function failureBlocks(tests: readonly RawTest[], inFull = false): Block[] {
  const most = inFull ? ALL : FEW
  // The hooks around an `ab` are no trials. They fail the test itself, which Vitest reports.
  const failing = tests.filter(
    (test) => (test.sides || test.executions.length > 1) && trialsOf(test).some(needsExplaining),
  )
  const [shown, more] = firstOf(failing, most.tests, 'test')
  return [...shown.flatMap((test) => blocksOf(test, most)), ...more]
}

const needsExplaining = ({ failure, missing, classification }: RawExecution): boolean =>
  failure !== undefined || (missing !== undefined && classification === 'passed')

function blocksOf(test: RawTest, most: typeof FEW): Block[] {
  const bySide = groupBy(test.executions, ({ side }) => side)
  const sides = (test.sides ?? [null])
    .map((side) => ({ side, reasons: reasonsOf(bySide.get(side) ?? []) }))
    .filter(({ reasons }) => reasons.length > 0)
  const [shown, more] = firstOf(sides, most.sides, 'side')
  const lines = shown.flatMap(({ side, reasons }) => {
    const prefix = side === null ? '' : `${side}: `
    const rest = reasons.slice(most.reasons)
    const listed = reasons.slice(0, most.reasons).flatMap((reason) => reasonLines(prefix, reason))
    if (rest.length === 0) return listed
    return [...listed, `${prefix}${integer(rest.flat().length)} more, for ${plural(rest.length, 'other reason')}`]
  })
  return [{ heading: `Failed executions: ${testLabel(test)}` }, { lines }, ...more]
}

/** The reasons for which `compare` counts a pass as missing although none of its calls failed. */
const OVERRULED = new Set<RawExecution['missing']>(['file', 'no_call', 'unchecked'])

/** Thrown errors first, since the table of sides makes a crash look like a poor answer. Then the most frequent. */
function reasonsOf(executions: readonly RawExecution[]): Reason[] {
  const described = executions.filter(needsExplaining).map((execution) => {
    const { failure, failure_message } = execution
    const withoutFailure = OVERRULED.has(execution.missing) ? 'passed' : 'passed after a call had failed'
    const text = failure ? textOf(failure, failure_message) : withoutFailure
    return { failure, text, note: failureNote(execution), case: execution.case }
  })
  const reasons = groupBy(described, ({ failure, text, note }) =>
    JSON.stringify([failure?.kind, failure?.location, text, note]),
  )
  const isError = ([{ failure }]: Reason) => Number(failure?.kind === 'error')
  return [...reasons.values()].sort((a, b) => isError(b) - isError(a) || b.length - a.length)
}

function textOf(failure: Failure, message: string | undefined): string {
  // A budget's message has each execution's own counts, which would make every one a group.
  if (!message || failure.kind === 'budget') return failureText(failure)
  const [line = ''] = message.trim().split('\n', 1)
  const cut = line.length > MESSAGE_WIDTH ? `${line.slice(0, MESSAGE_WIDTH).toWellFormed()}…` : line
  return failure.kind === 'error' ? `${failure.name}: ${cut}` : cut
}

function reasonLines(prefix: string, executions: Reason): string[] {
  const [{ failure, text, note }] = executions
  const cases = [...new Set(executions.flatMap((execution) => execution.case ?? []))]
  const where = failure?.location ? [failure.location] : []
  if (cases.length === 1) where.push(`case "${cases[0]}"`)
  if (cases.length > 1) where.push(`${integer(cases.length)} cases, such as "${cases[0]}"`)
  const line = `${prefix}${integer(executions.length)} × ${text}${where.length > 0 ? ` (${where.join(', ')})` : ''}`
  return note ? [line, `  ${note}`] : [line]
}
