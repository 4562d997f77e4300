import { useMemo } from 'preact/hooks'
import { costOrder } from '../../../analysis/expense.js'
import { integer } from '../../../basics/numbers.js'
import { trialsOf } from '../../../domain/pass-rate.js'
import type { Test } from '../../../domain/schema.js'
import { COUNTERS } from '../../../domain/tokens.js'
import { callCount, callsSeen, counterCells } from '../../figures.js'
import { passedText } from '../../outcome.js'
import { costText } from '../../usage-rows.js'
import { change, useOpen, useSettings } from './address.js'
import { type Filter, filtered, type ListedTest, MARKS, type Mark, markCounts } from './listed-tests.js'
import { TestDetails } from './test-details.js'
import { causes, listedTests } from './this-run.js'
import { ButtonRow, type Option, Paged, Search, Select, Within } from './widgets.js'

interface TestColumn {
  label: string
  /** `null` goes last either way. */
  key(row: ListedTest): string | number | null
  /** Left out on a narrow screen. */
  wide?: boolean
}

const OUTCOME_ORDER = { passed: 0, skipped: 1, failed: 2 }

const costOf = costOrder(listedTests.map(({ expense }) => expense))

const COLUMNS: TestColumn[] = [
  { label: 'test', key: ({ name }) => name.toLowerCase() },
  { label: 'outcome', key: ({ outcome }) => (outcome ? OUTCOME_ORDER[outcome] : null) },
  { label: 'calls', key: ({ expense }) => callsSeen(expense.totals), wide: true },
  ...COUNTERS.map((counter) => ({
    label: counter.replace('_', ' '),
    key: ({ expense }: ListedTest) => expense.totals.tokens[counter],
    wide: true,
  })),
  { label: 'cost', key: ({ expense }) => costOf(expense) },
]

function sorted({ key }: TestColumn, descending: boolean): ListedTest[] {
  const keyed = listedTests.map((row) => ({ row, key: key(row) }))
  keyed.sort(({ key: a }, { key: b }) => {
    if (a === b) return 0
    if (a === null || b === null) return a === null ? 1 : -1
    return a < b === descending ? 1 : -1
  })
  return keyed.map(({ row }) => row)
}

export function Tests() {
  const [settings, set] = useSettings('sort', 'find', 'outcome', 'model', 'child', 'test', 'finding')
  // A column's label, after a `-` for the largest first.
  const sort = settings.sort || '-cost'
  const descending = sort.startsWith('-')
  const by = COLUMNS.find(({ label }) => label === sort.replace(/^-/, ''))
  const ordered = useMemo(() => (by ? sorted(by, descending) : listedTests), [sort])
  const matching = filtered(ordered, settings, causes)
  const sortBy = (column: TestColumn) => {
    const largestFirst = column === by ? !descending : column !== COLUMNS[0]
    set({ sort: `${largestFirst ? '-' : ''}${column.label}` })
  }
  const direction = descending ? 'descending' : 'ascending'
  return (
    <>
      <Filters filter={settings} matching={matching.length} />
      <Paged name="tests" items={matching} size={50}>
        {(shown) => (
          <table class="tests">
            <thead>
              <tr>
                {COLUMNS.map((column) => (
                  <th
                    key={column.label}
                    scope="col"
                    class={column.wide ? 'wide' : undefined}
                    aria-sort={column === by ? direction : 'none'}
                  >
                    <button type="button" onClick={() => sortBy(column)}>
                      {column.label}
                    </button>
                  </th>
                ))}
              </tr>
            </thead>
            <tbody>
              {shown.map((row) => (
                <TestRow key={row.id} row={row} startsOpen={settings.test === row.id} />
              ))}
            </tbody>
          </table>
        )}
      </Paged>
    </>
  )
}

function namesIn(field: 'model' | 'child', namesOf: (row: ListedTest) => string[]): Option[] {
  const names = [...new Set(listedTests.flatMap(namesOf))].sort()
  return [['', `any ${field}`], ...names.map((name): Option => [name, name])]
}

const NAMES = { model: namesIn('model', (row) => row.models), child: namesIn('child', (row) => row.children) }
const OUTCOMES: Option[] = [
  ['', `all ${integer(listedTests.length)}`],
  ...markCounts(listedTests).map(([mark, count]): Option => [mark, `${MARKS[mark]} ${integer(count)}`]),
]

function Filters({ filter, matching }: { filter: Filter; matching: number }) {
  const narrow = (more: Partial<Filter>, replace = false) =>
    change({ test: '', finding: '', 'tests shown': '', at: 'tests', ...more }, replace)
  return (
    <>
      <div class="toolbar">
        <Search label="Filter by name or file" value={filter.find} onChange={(find, more) => narrow({ find }, more)} />
        {(['model', 'child'] as const)
          .filter((field) => NAMES[field].length > 1)
          .map((field) => (
            <Select
              key={field}
              label={`Filter by ${field}`}
              options={NAMES[field]}
              value={filter[field]}
              onChange={(name) => narrow({ [field]: name })}
            />
          ))}
      </div>
      <div class="toolbar">
        <ButtonRow
          label="Filter by outcome"
          options={OUTCOMES}
          value={filter.test || filter.finding ? 'linked' : filter.outcome}
          onChange={(outcome) => narrow({ outcome })}
        />
        <span role="status" class="muted">
          {integer(matching)} of {integer(listedTests.length)} shown
        </span>
      </div>
    </>
  )
}

/** What the outcome alone does not say. */
function outcomeNotes(test: Test, marks: Mark[]): string[] {
  const trials = trialsOf(test)
  const notes = trials.length > 1 ? [passedText(trials)] : []
  if (test.outcome === 'failed' && trials.every(({ classification }) => classification === 'passed')) {
    notes.push(test.sides ? 'a gate or a hook failed' : 'failed outside its body')
  }
  return [...notes, ...marks.filter((mark) => mark !== test.outcome).map((mark) => MARKS[mark])]
}

function TestRow({ row, startsOpen }: { row: ListedTest; startsOpen: boolean }) {
  const { name, file, test, outcome, expense, marks } = row
  const { id, open, toggle } = useOpen(row.id, startsOpen)
  return (
    <>
      <tr id={id} data-item>
        <th scope="row">
          <button type="button" aria-expanded={open} onClick={toggle}>
            <span>{name}</span>
            <small>{file}</small>
          </button>
        </th>
        <td class="outcome">
          {outcome && <span class={`badge ${outcome}`}>{outcome}</span>}
          {test && outcomeNotes(test, marks).map((note) => <small key={note}>{note}</small>)}
        </td>
        {[callCount(expense.totals), ...counterCells(expense.totals)].map((cell, at) => (
          <td key={at} class="wide">
            {cell}
          </td>
        ))}
        <td class="cost">{costText(expense)}</td>
      </tr>
      {open && (
        <tr class="opened">
          <td colSpan={8}>
            <Within name={row.id}>
              <TestDetails row={row} />
            </Within>
          </td>
        </tr>
      )}
    </>
  )
}
