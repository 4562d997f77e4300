import { expenseOf } from '../analysis/expense.js'
import { sessionsIn } from '../analysis/sessions.js'
import { duration, percent } from '../basics/numbers.js'
import { recordsOf, recordsOfAll } from '../domain/raw.js'
import type { Execution, Session, Test, UsageRecord } from '../domain/schema.js'
import type { Answers, Transcripts } from '../domain/transcripts.js'
import { answerLines } from './answers/answer-lines.js'
import { type CallWithTurns, conversationOf } from './answers/conversation.js'
import { resultLabelOf } from './answers/execution-facts.js'
import { recordNotes } from './call-notes.js'
import { callsText, tokenLine } from './figures.js'
import { totalLines } from './headline.js'
import { indented, type Room, turnLines } from './transcript.js'
import { callCost, costText, executionName } from './usage-rows.js'

export interface Texts {
  answers: Answers
  transcripts?: Transcripts | undefined
}

function executionLabel(execution: Execution, test: Test): string {
  const { exhausted_budget, duration_ms } = execution
  const budget = exhausted_budget ? ` (${exhausted_budget})` : ''
  const time = duration_ms === null ? '' : `, ${duration(duration_ms)}`
  return `${executionName(execution, test)}: ${resultLabelOf(execution).words}${budget}${time}`
}

function figures(records: readonly UsageRecord[]): string {
  const expense = expenseOf(records)
  if (records.length === 0) return costText(expense)
  return `${callsText(expense.totals)}, ${tokenLine(expense.totals)}, ${costText(expense)}`
}

function callLine(call: CallWithTurns['call']): string {
  if ('status' in call) return `- rejected with status ${call.status}`
  const notes = recordNotes(call)
  return `- ${call.model ?? '?'}: ${tokenLine(call)}, ${callCost(call)}${notes.length > 0 ? ` [${notes.join('; ')}]` : ''}`
}

function sessionLines(session: Session, label: string, indent: string, texts: Texts, room: Room): string[] {
  const calls = conversationOf(session, texts.transcripts).flatMap(({ call, turns }) => [
    callLine(call),
    ...indented(turnLines(turns, room), '    '),
  ])
  const own = [`inclusive: ${figures(recordsOf(session))}`, `own:       ${figures(session.records)}`, ...calls]
  const children = session.children.flatMap((child) =>
    sessionLines(child, `${child.role ?? 'child'}: ${child.name}`, `${indent}  `, texts, room),
  )
  return [indent + label, ...indented(own, `${indent}  `), ...children]
}

export const testLines = ({ outcome, pass_rate, totals, executions }: Test): string[] => [
  `${outcome}, pass rate ${pass_rate === null ? 'unknown' : percent(pass_rate)}`,
  ...totalLines(totals, recordsOfAll(executions)),
]

/** Each execution with its answer, then its calls and its children. */
export function executionTrees(test: Test, executions: readonly Execution[], texts: Texts, room: Room): string[] {
  return executions.flatMap((execution) => {
    const [label = '', ...calls] = sessionLines(execution, executionLabel(execution, test), '', texts, room)
    return ['', label, ...indented(answerLines(execution, texts.answers.get(execution) ?? {}, room)), ...calls]
  })
}

/** For `--json`: each execution's calls with their turns, and why it failed. */
export function transcriptsJson(executions: readonly Execution[], { answers, transcripts }: Texts): object[] {
  return executions.map((execution) => {
    const exchanges = sessionsIn(execution).flatMap(([session]) => conversationOf(session, transcripts))
    const turns = new Map(exchanges.map(({ call, turns }) => [call, turns]))
    const calls = recordsOf(execution).map((record) => ({ call: record.transcript, turns: turns.get(record) }))
    return { calls, failure: answers.get(execution)?.failure }
  })
}
