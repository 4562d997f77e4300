import { useMemo } from 'preact/hooks'
import { costByPart, mainParts } from '../../../analysis/cost-by-part.js'
import { recordsOfAll } from '../../../domain/raw.js'
import { partRows } from '../../explain.js'
import { causesOf } from '../../findings.js'
import { Executions, SessionDetails } from './execution.js'
import { Findings } from './findings.js'
import type { ListedTest } from './listed-tests.js'
import { evidence, prices } from './this-run.js'
import { Link, PagedTable, Within } from './widgets.js'

/** An opened test: what to fix in it, its executions, and the parts of its prompts. */
export function TestDetails({ row }: { row: ListedTest }) {
  const { id, test, sessions } = row
  const causes = useMemo(() => causesOf(evidence.findings?.filter((finding) => finding.test === id) ?? []), [row])
  if (sessions.length === 0) return <p class="muted">It failed without a model call. Vitest's output says why.</p>
  return (
    <>
      {test?.comparison && (
        <p>
          <Link to={{ [`ab ${id}`]: 'open', at: `ab ${id}` }}>Its sides, cases and answers</Link>
        </p>
      )}
      {causes.length > 0 && <Findings shown={causes} />}
      {test ? (
        <Executions test={test} />
      ) : (
        sessions.map((session, at) => (
          <Within key={at} name={String(at + 1)}>
            <SessionDetails session={session} />
          </Within>
        ))
      )}
      <Parts row={row} />
    </>
  )
}

function Parts({ row: { sessions, expense } }: { row: ListedTest }) {
  const rows = useMemo(() => {
    const records = recordsOfAll(sessions).filter(({ origin }) => origin !== 'mock')
    return partRows(mainParts(costByPart(records, prices)), records)
  }, [sessions])
  if (rows.length === 1) return null
  return (
    <div class="parts">
      <PagedTable name="parts" rows={rows} size={10} />
      {expense.replayed && <p class="muted">Replayed calls count at what they would have cost.</p>}
    </div>
  )
}
