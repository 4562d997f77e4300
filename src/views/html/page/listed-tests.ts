import { type Expense, expenseOf } from '../../../analysis/expense.js'
import { sessionsIn } from '../../../analysis/sessions.js'
import { trialsOf } from '../../../domain/pass-rate.js'
import { recordsOfAll } from '../../../domain/raw.js'
import type { Evidence, Session, Test } from '../../../domain/schema.js'
import { UNKNOWN_MODEL } from '../../../pricing/names.js'
import { isMissing } from '../../../verdicts/trial.js'
import type { Cause } from '../../findings.js'
import { testLabel } from '../../usage-rows.js'

/** What the tests can be filtered by, in the order of the buttons. */
export const MARKS = {
  failed: 'failed',
  passed: 'passed',
  skipped: 'skipped',
  budget_exhausted: 'exhausted a budget',
  missing: 'had a missing result',
  interrupted: 'interrupted',
  retried: 'retried',
}
export type Mark = keyof typeof MARKS

/** A test, or the calls that a file made outside its tests. A test that failed without a call has only a name. */
export interface ListedTest {
  id: string
  name: string
  file: string
  test?: Test | undefined
  outcome?: Test['outcome'] | undefined
  sessions: Session[]
  expense: Expense
  marks: Mark[]
  models: string[]
  children: string[]
  /** In lower case. */
  searchText: string
}

/** Its keys are those in the address. `test` is an id, and `finding` a number from 1. */
export const NO_FILTER = { find: '', outcome: '', model: '', child: '', test: '', finding: '' }
export type Filter = typeof NO_FILTER

export function listTests({ run, tests, outside_tests }: Evidence): ListedTest[] {
  const failedEarly = (id: string): ListedTest => {
    const [file = '', ...names] = id.split(' > ')
    return { ...listedTest(id, names.join(' > '), file, []), outcome: 'failed', marks: ['failed'] }
  }
  return [
    ...tests.map((test) => listedTest(test.id, testLabel(test), test.file, test.executions, test)),
    ...(run.failed_without_calls ?? []).map(failedEarly),
    ...outside_tests.map((session, at) => listedTest(`outside ${at}`, session.name, session.file, [session])),
  ]
}

function listedTest(id: string, name: string, file: string, sessions: Session[], test?: Test): ListedTest {
  const records = recordsOfAll(sessions)
  const children = sessions.flatMap((session) => sessionsIn(session).slice(1))
  return {
    id,
    name,
    file,
    test,
    outcome: test?.outcome,
    sessions,
    expense: expenseOf(records),
    marks: test ? marksOf(test) : [],
    models: [...new Set(records.map(({ model }) => model ?? UNKNOWN_MODEL))],
    children: [...new Set(children.map(([{ name }]) => name))],
    searchText: `${name} ${file} ${test?.outcome ?? ''}`.toLowerCase(),
  }
}

function marksOf(test: Test): Mark[] {
  const marks = new Set<Mark>([test.outcome])
  for (const trial of trialsOf(test)) {
    const { classification, attempt } = trial
    if (attempt > 1) marks.add('retried')
    if (classification === 'budget_exhausted' || classification === 'interrupted') marks.add(classification)
    else if (isMissing(trial)) marks.add('missing')
  }
  return [...marks]
}

export function filtered(rows: readonly ListedTest[], filter: Filter, causes: readonly Cause[]): ListedTest[] {
  const { find, outcome, model, child, test, finding } = filter
  const words = find.toLowerCase().split(/\s+/)
  const withFinding = finding && new Set(causes[Number(finding) - 1]?.places.map((place) => place.test))
  return rows.filter((row) => {
    if (test && row.id !== test) return false
    if (withFinding && !withFinding.has(row.id)) return false
    if (outcome && !row.marks.some((mark) => mark === outcome)) return false
    if (model && !row.models.includes(model)) return false
    if (child && !row.children.includes(child)) return false
    return words.every((word) => row.searchText.includes(word))
  })
}

/** How many rows have each mark. Those that none has are left out. */
export function markCounts(rows: readonly ListedTest[]): [mark: Mark, count: number][] {
  const counts = (Object.keys(MARKS) as Mark[]).map((mark): [Mark, number] => [
    mark,
    rows.filter(({ marks }) => marks.includes(mark)).length,
  ])
  return counts.filter(([, count]) => count > 0)
}
