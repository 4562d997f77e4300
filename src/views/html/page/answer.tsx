import type { Execution } from '../../../domain/schema.js'
import { conversationOf } from '../../answers/conversation.js'
import { failureAndPlace, type Grade, gradesOf, resultLabelOf } from '../../answers/execution-facts.js'
import { questionFields } from '../../answers/question.js'
import { scoreText } from '../../experiment/table.js'
import { failureNote } from '../../failure-text.js'
import { ExpectedAndActual, Text } from './text.js'
import { answers, transcripts } from './this-run.js'

export function ResultBadge({ execution }: { execution: Execution }) {
  const { kind, words } = resultLabelOf(execution)
  return <span class={`badge ${kind}`}>{words}</span>
}

/** The input of its case or, failing that, the last thing that the user said in its first prompt. */
function questionOf(execution: Execution): string | undefined {
  const given = answers.get(execution)?.question
  if (given !== undefined || execution.side === null) return given
  const [opening] = conversationOf({ ...execution, records: execution.records.slice(0, 1) }, transcripts)
  return opening?.turns.findLast(({ kind }) => kind === 'user')?.text
}

/** What the case of these executions asked. */
export function Question({ executions }: { executions: Execution[] }) {
  const question = executions.map(questionOf).find((each) => each !== undefined)
  if (question === undefined) return null
  return (
    <div class="question">
      {questionFields(question, executions[0]?.case).map(([label, text]) => (
        <div key={label}>
          <small>{label}</small>
          <Text name={`input ${label}`} text={text} />
        </div>
      ))}
    </div>
  )
}

/** What an execution said, how that was scored, and why it failed. */
export function AnswerOf({ execution }: { execution: Execution }) {
  const { output, reasons, failure: message, expected, actual } = answers.get(execution) ?? {}
  const failure = failureAndPlace(execution)
  const note = failureNote(execution)
  return (
    <>
      {output !== undefined && (
        <div class="output">
          <Text name="answer" text={output} />
        </div>
      )}
      {gradesOf(execution, reasons).map((grade) => (
        <Score key={grade.name} {...grade} />
      ))}
      {(failure ?? note) && (
        <div class={`reason ${resultLabelOf(execution).kind}-reason`}>
          <b>{failure}</b>
          {note && <p>{note}</p>}
          {message !== undefined && <Text name="failure" text={message} />}
          {expected !== undefined && actual !== undefined && expected !== actual && (
            <ExpectedAndActual expected={expected} actual={actual} />
          )}
        </div>
      )}
    </>
  )
}

function Score({ name, value, lowerIsBetter, reason }: Grade) {
  return (
    <div class="score">
      <p>
        {value === null ? (
          <b class="unscored">no score</b>
        ) : (
          <b class="graded" style={heatOf(lowerIsBetter ? 1 - value : value)}>
            {scoreText(value)}
          </b>
        )}{' '}
        {name} {lowerIsBetter && <span class="muted">(lower is better)</span>}
      </p>
      {reason !== undefined && <Text name={`reason for ${name}`} text={reason} />}
    </div>
  )
}

/** Colours a result from bad to good. */
export const heatOf = (merit: number) => ({ '--value': `${100 * merit}%` })
