import type { Execution } from '../../../domain/schema.js'
import type { SavedAnswer } from '../../../domain/transcripts.js'
import { conversationOf } from '../../answers/conversation.js'
import { type Cause, causesOf } from '../../findings.js'
import type { ReportData } from '../data.js'

/** What every part of the page can read. */
export interface Shared extends ReportData {
  causes: Cause[]
  answerOf(execution: Execution): SavedAnswer
  /** The input of its case or, failing that, the last thing that the user said in its first prompt. */
  questionOf(execution: Execution): string | undefined
}

const NO_ANSWER: SavedAnswer = {}

export function sharedOf(data: ReportData): Shared {
  const answers = new Map<Execution, SavedAnswer>()
  for (const [at, { executions }] of data.evidence.tests.entries()) {
    const questions = new Map<string | undefined, string | undefined>()
    for (const [index, execution] of executions.entries()) {
      const answer = data.answers[at]?.[index]
      if (!answer) continue
      answer.question ??= questions.get(execution.case)
      questions.set(execution.case, answer.question)
      answers.set(execution, answer)
    }
  }
  const firstPrompt = (execution: Execution) => {
    const opening = { ...execution, records: execution.records.slice(0, 1) }
    return conversationOf(opening, data.transcripts)[0]?.turns.findLast(({ kind }) => kind === 'user')?.text
  }
  return {
    ...data,
    causes: causesOf(data.evidence.findings ?? []),
    answerOf: (execution) => answers.get(execution) ?? NO_ANSWER,
    questionOf: (execution) =>
      answers.get(execution)?.question ?? (execution.side === null ? undefined : firstPrompt(execution)),
  }
}
