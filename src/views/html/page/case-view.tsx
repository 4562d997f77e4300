import { recordsOf } from '../../../domain/raw.js'
import type { Execution } from '../../../domain/schema.js'
import { totalsOf } from '../../../domain/tally.js'
import { type CaseRow, worstFirst } from '../../answers/case-table.js'
import { costAndTime, runName } from '../../answers/execution-facts.js'
import { callsText } from '../../figures.js'
import { AnswerOf, Question, ResultBadge } from './answer.js'
import { SessionDetails } from './execution.js'
import { answers } from './this-run.js'
import { Disclosure, List, Paged, Within } from './widgets.js'

export interface SideColumn {
  side: string
  /** Such as `recommended`. */
  tags: string[]
}

/** With more sides than fit next to each other, the one whose cell was pressed comes first. */
const SIDES_IN_VIEW = 4

/** A case's question, and every side's answer next to each other. */
export function CaseView({ row, columns, chosen }: { row: CaseRow; columns: SideColumn[]; chosen: string }) {
  const all = row.executions.flat()
  const sides = columns.map((column, at) => ({ ...column, executions: row.executions[at] ?? [] }))
  const rank = ({ side, executions }: (typeof sides)[number]) =>
    Number(executions.length === 0) - 2 * Number(side === chosen && columns.length > SIDES_IN_VIEW)
  sides.sort((a, b) => rank(a) - rank(b))
  return (
    <section class="case" aria-label={`The answers to ${row.name}`}>
      <Question executions={all} />
      <Paged name="sides" items={sides} size={24}>
        {(shown) => (
          <div class="sides">
            {shown.map(({ side, tags, executions }) => (
              <article key={side} class={side === chosen ? 'side chosen' : 'side'} aria-label={side} data-item>
                <h4>
                  {side} <span class="muted">{tags.join(', ')}</span>
                </h4>
                <Within name={side}>
                  <Runs executions={executions} />
                </Within>
              </article>
            ))}
          </div>
        )}
      </Paged>
      {all.length > 0 && all.every((each) => answers.get(each)?.output === undefined) && (
        <p class="muted">
          This page has no answers to this case. Give them with usage.output(), or run and report with --transcripts.
        </p>
      )}
    </section>
  )
}

function callsIn(execution: Execution): string {
  const records = recordsOf(execution)
  return callsText({ calls: records.length, unmetered: totalsOf(records).unmetered })
}

function Runs({ executions }: { executions: Execution[] }) {
  if (executions.length === 0) return <span class="badge unrun">not run</span>
  return (
    <List name="runs" items={worstFirst(executions)} size={3} itemClass="run">
      {(execution, at) => (
        <>
          <p class="facts">
            <ResultBadge execution={execution} />{' '}
            <span class="muted">
              {[runName(execution, executions), ...costAndTime(execution)].filter(Boolean).join(' · ')}
            </span>
          </p>
          <Within name={String(at + 1)}>
            <AnswerOf execution={execution} />
            <Disclosure name="calls" summary={callsIn(execution)}>
              {() => <SessionDetails session={execution} />}
            </Disclosure>
          </Within>
        </>
      )}
    </List>
  )
}
