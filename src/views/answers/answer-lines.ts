import { expensesOf } from '../../analysis/expense.js'
import type { Execution } from '../../domain/schema.js'
import type { Answers, SavedAnswer } from '../../domain/transcripts.js'
import type { Block } from '../document.js'
import { failureNote } from '../failure-text.js'
import { excerpt, indented, quotedLines, type Room } from '../transcript.js'
import { testLabel } from '../usage-rows.js'
import { changedLines, signedLine } from './changes.js'
import { costAndTime, failureAndPlace, gradesOf, gradeText, resultLabelOf, runName } from './execution-facts.js'
import { questionFields } from './question.js'
import type { ChosenCase } from './worst-cases.js'

/** A case's question, and each execution's answer with its scores, reasons and failure. */
export function caseBlocks({ test, name, executions }: ChosenCase, answers: Answers, room: Room): Block[] {
  const lines = executions.flatMap((execution) => {
    const who = [execution.side, runName(execution, executions)].filter(Boolean).join(', ')
    const facts = [resultLabelOf(execution).words, ...costAndTime(execution)].join(', ')
    return [who ? `${who}: ${facts}` : facts, ...indented(answerLines(execution, answers.get(execution) ?? {}, room))]
  })
  return [
    { heading: name === undefined ? testLabel(test) : `${testLabel(test)}, case "${name}"` },
    { lines: [...questionLines(executions, answers, room), ...lines] },
  ]
}

const questionOf = (executions: readonly Execution[], answers: Answers): string | undefined =>
  executions.map((each) => answers.get(each)?.question).find((question) => question !== undefined)

/** What the case of these executions asked. */
export function questionLines(executions: readonly Execution[], answers: Answers, room: Room): string[] {
  const question = questionOf(executions, answers)
  const [first, ...others] = question === undefined ? [] : questionFields(question, executions[0]?.case)
  if (!first) return []
  if (others.length === 0) return quotedLines('question', first[1], room)
  const fields = [first, ...others].map(([label, text]) => `${label}: ${excerpt(text, room)}`)
  return quotedLines('case', fields.join('\n'), { lines: 2 * room.lines, characters: 3 * room.characters })
}

export function answerLines(execution: Execution, answer: SavedAnswer, room: Room): string[] {
  const { output, reasons, failure: message, expected, actual } = answer
  const parts = output === undefined ? [] : [quotedLines('answer', output, room)]
  for (const grade of gradesOf(execution, reasons)) {
    parts.push(grade.reason === undefined ? [gradeText(grade)] : quotedLines(gradeText(grade), grade.reason, room))
  }
  const failure = failureAndPlace(execution)
  if (failure) {
    parts.push(message === undefined ? [`failure: ${failure}`] : quotedLines(`failure, ${failure}`, message, room))
  }
  if (expected !== undefined && actual !== undefined && expected !== actual) {
    const diff = changedLines(expected, actual).map(signedLine).join('\n')
    parts.push(quotedLines('- expected, + actual', diff, { ...room, lines: room.lines * 2 }))
  }
  return parts.flat().concat(failureNote(execution) ?? [])
}

/** The same for `--json`, with whole texts. */
export function caseJson({ test, name, executions }: ChosenCase, answers: Answers): object {
  return {
    test: test.id,
    case: name ?? null,
    question: questionOf(executions, answers),
    executions: executions.map((execution) => {
      const { side, repetition, attempt, classification, missing, scores, ungraded, failure, latency_ms } = execution
      const { output, reasons, failure: failure_message, expected, actual } = answers.get(execution) ?? {}
      const { estimated_cost_usd, cost_status } = expensesOf(execution).own.totals
      return {
        ...{ side, repetition, attempt, classification, missing, output, scores, ungraded, reasons },
        ...{ failure, failure_message, expected, actual, estimated_cost_usd, cost_status, latency_ms },
      }
    }),
  }
}
