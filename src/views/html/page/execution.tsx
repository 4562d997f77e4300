import { useMemo } from 'preact/hooks'
import { childTotals } from '../../../analysis/explain.js'
import { recordsOf } from '../../../domain/raw.js'
import type { Execution, Session, Test } from '../../../domain/schema.js'
import { worstFirst } from '../../answers/case-table.js'
import { costAndTime, gradesOf, gradeText } from '../../answers/execution-facts.js'
import { callCount, cost, tokenCount } from '../../figures.js'
import { executionName, expenseCells, modelsOf } from '../../usage-rows.js'
import { AnswerOf, Question, ResultBadge } from './answer.js'
import { Conversation } from './conversation.js'
import { eventsOf } from './events.js'
import { transcripts } from './this-run.js'
import { Timeline } from './timeline.js'
import { Disclosure, List, PagedTable } from './widgets.js'

/** Those that went wrong come first, since they are why a test is opened. */
export function Executions({ test }: { test: Test }) {
  const ordered = useMemo(() => worstFirst(test.executions), [test])
  return (
    <List name="executions" items={ordered} size={20} itemClass="execution">
      {(execution, at) => (
        <Disclosure
          name={`execution ${at + 1}`}
          open={ordered.length === 1}
          summary={<Summary test={test} execution={execution} />}
        >
          {() => (
            <>
              <Question executions={[execution]} />
              <AnswerOf execution={execution} />
              <SessionDetails session={execution} />
            </>
          )}
        </Disclosure>
      )}
    </List>
  )
}

function Summary({ test, execution }: { test: Test; execution: Execution }) {
  return (
    <>
      <ResultBadge execution={execution} /> <b>{executionName(execution, test)}</b>{' '}
      <span class="muted">{[...gradesOf(execution).map(gradeText), ...costAndTime(execution)].join(' · ')}</span>
    </>
  )
}

const BY_MODEL = 'by model'
const BY_CHILD = 'by child, with its children'
const FIGURES = ['calls', 'tokens', 'cost']

export function SessionDetails({ session }: { session: Session }) {
  const events = useMemo(() => eventsOf(session), [session])
  const models = useMemo(() => modelsOf(recordsOf(session)), [session])
  const byModel = models.map(({ name, expense }) => [name, ...expenseCells(expense)])
  const byChild = useMemo(() => (session.children.length > 0 ? childRows(session) : []), [session])
  if (events.length === 0) return <p class="muted">It made no model call.</p>
  return (
    <>
      {transcripts && <Conversation session={session} />}
      <Timeline events={events} />
      <div class="columns">
        <PagedTable name={BY_MODEL} rows={[[BY_MODEL, ...FIGURES], ...byModel]} size={20} />
        <PagedTable name={BY_CHILD} rows={[[BY_CHILD, ...FIGURES], ...byChild]} size={20} />
      </div>
    </>
  )
}

function childRows(session: Session): string[][] {
  const isReplayed = recordsOf(session).some(({ origin }) => origin === 'replay')
  return [true, false].flatMap((billed) =>
    childTotals([session], billed).map(({ name, with_children }) => {
      const totals = with_children.not_billed ?? with_children
      const label = (name || 'its own calls') + (billed ? '' : ' (not billed)')
      return [label, callCount(totals), tokenCount(totals), billed || isReplayed ? cost(totals) : 'mocked']
    }),
  )
}
