import { compareText } from '../basics/text.js'
import type { Evidence, Execution, Session, Test, UsageRecord } from '../domain/schema.js'
import type { Answers, SavedAnswer } from '../domain/transcripts.js'
import { parseLine, transcriptLines } from './transcript-lines.js'

/**
 * The answers of a run's executions. A run that saved none gives an empty map.
 *
 * Where an execution gave no output, its last reply that is not a judge's stands for one. With `onlyGiven` it does
 * not, and tests that gave neither an output nor a reason are left out: their text was saved as transcripts alone.
 */
export function readAnswers(path: string, evidence: Evidence, { onlyGiven = false } = {}): Answers {
  const saved = new Map<string | undefined, SavedAnswer>()
  const replies = new Map<string | undefined, string>()
  for (const { text, place } of transcriptLines([{ path, evidence }])) {
    // Prompts are most of the file.
    if (PROMPT_LINE.test(text)) continue
    const line = parseLine(text, place)
    if ('answer' in line) {
      const { answer: key, ...answer } = line
      saved.set(key, answer)
    } else if ('failure' in line) saved.set(line.execution, { failure: line.failure })
    else if ('reply' in line && !onlyGiven) replies.set(line.call, line.reply)
  }

  const answers = new Map<Execution, SavedAnswer>()
  if (saved.size + replies.size === 0) return answers
  for (const test of evidence.tests) {
    const own = test.executions.map((execution) => saved.get(execution.transcript ?? placeOf(test, execution)))
    if (onlyGiven && !own.some((answer) => (answer?.output ?? answer?.reasons) !== undefined)) continue
    // A case's question is saved with one of its executions.
    const questions = new Map<string | undefined, string>()
    for (const [at, execution] of test.executions.entries()) {
      const question = own[at]?.question
      if (question !== undefined) questions.set(execution.case, question)
    }
    for (const [at, execution] of test.executions.entries()) {
      const question = questions.get(execution.case)
      const output = own[at]?.output ?? lastReply(execution, replies)
      if (own[at] || question !== undefined || output !== undefined) {
        answers.set(execution, { ...own[at], question, output })
      }
    }
  }
  return answers
}

const PROMPT_LINE = /^\{"call":"[^"]*","session":/

/** The key under which release 0.2.0 saved a failure. */
const placeOf = ({ id }: Test, execution: Execution): string =>
  JSON.stringify([id, execution.side, execution.case, execution.repetition, execution.attempt])

function lastReply(execution: Execution, replies: Map<string | undefined, string>): string | undefined {
  if (replies.size === 0) return undefined
  const answered = agentRecords(execution).filter(({ transcript }) => replies.has(transcript))
  const last = answered.sort((a, b) => compareText(a.started_at ?? '', b.started_at ?? '')).at(-1)
  return last && replies.get(last.transcript)
}

const agentRecords = (session: Session): UsageRecord[] =>
  session.role === 'judge' ? [] : [...session.records, ...session.children.flatMap(agentRecords)]
