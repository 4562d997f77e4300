import { useMemo } from 'preact/hooks'
import { costOrder } from '../../../analysis/expense.js'
import { integer } from '../../../basics/numbers.js'
import { trialsOf } from '../../../domain/pass-rate.js'
import type { Test } from '../../../domain/schema.js'
import { COUNTERS } from '../../../domain/tokens.js'
import { callCount, callsSeen, counterCells } from '../../figures.js'
import { passedText } from '../../headline.js'
import { costText } from '../../usage-rows.js'
import { change, useAddress, useOpen, useSetting } from './address.js'
import { Choice, Paged, Search, useReport, Within } from './parts.js'
import { type Filter, filtered, type ListedTest, MARKS, type Mark, markCounts, NO_FILTER } from './rows.js'
import { TestDetails } from './test-details.js'

interface TestColumn {
  label: string
  /** `null` goes last either way. */
  key(row: ListedTest): string | number | null
  /** Left out on a narrow screen. */
  wide?: boolean
}

const OUTCOME_ORDER = { passed: 0, skipped: 1, failed: 2 }

function columnsOf(rows: readonly ListedTest[]): TestColumn[] {
  const order = costOrder(rows.map(({ expense }) => expense))
  return [
    { label: 'test', key: ({ name }) => name.toLowerCase() },
    { label: 'outcome', key: ({ outcome }) => (outcome ? OUTCOME_ORDER[outcome] : null) },
    { label: 'calls', key: ({ expense }) => callsSeen(expense.totals), wide: true },
    ...COUNTERS.map((counter) => ({
      label: counter.replace('_', ' '),
      key: ({ expense }: ListedTest) => expense.totals.tokens[counter],
      wide: true,
    })),
    { label: 'cost', key: ({ expense }) => order(expense) },
  ]
}

function sorted(rows: readonly ListedTest[], { key }: TestColumn, descending: boolean): ListedTest[] {
  const keyed = rows.map((row) => ({ row, key: key(row) }))
  keyed.sort(({ key: a }, { key: b }) => {
    if (a === b) return 0
    if (a === null || b === null) return a === null ? 1 : -1
    return a < b === descending ? 1 : -1
  })
  return keyed.map(({ row }) => row)
}

function useFilter(): Filter {
  const keys = Object.keys(NO_FILTER)
  const values = useAddress((address) => JSON.stringify(keys.map((key) => [key, address.get(key) ?? ''])))
  return useMemo(() => Object.fromEntries(JSON.parse(values)) as Filter, [values])
}

export function Tests({ rows }: { rows: ListedTest[] }) {
  const { causes } = useReport()
  const filter = useFilter()
  // A column's label, after a `-` for the largest first.
  const [setting, setSort] = useSetting('sort')
  const sort = setting || '-cost'
  const descending = sort.startsWith('-')
  const columns = useMemo(() => columnsOf(rows), [rows])
  const by = columns.find(({ label }) => label === sort.replace(/^-/, ''))
  const ordered = useMemo(() => (by ? sorted(rows, by, descending) : rows), [sort])
  const matching = useMemo(() => filtered(ordered, filter, causes), [ordered, filter])
  const sortBy = (column: TestColumn) => {
    const largestFirst = column === by ? !descending : column !== columns[0]
    setSort(`${largestFirst ? '-' : ''}${column.label}`)
  }
  const direction = descending ? 'descending' : 'ascending'
  return (
    <>
      <Filters rows={rows} filter={filter} matching={matching.length} />
      <Paged name="tests" items={matching} size={50}>
        {(shown) => (
          <table class="tests">
            <thead>
              <tr>
                {columns.map((column) => (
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
                <TestRow key={row.id} row={row} startsOpen={filter.test === row.id} />
              ))}
            </tbody>
          </table>
        )}
      </Paged>
    </>
  )
}

function Filters({ rows, filter, matching }: { rows: ListedTest[]; filter: Filter; matching: number }) {
  const choices = useMemo(() => {
    // Made once, since Preact then skips them at each key, however many there are.
    const all = (names: (row: ListedTest) => string[]) =>
      [...new Set(rows.flatMap(names))].sort().map((name) => (
        <option key={name} value={name}>
          {name}
        </option>
      ))
    const marks = markCounts(rows).map(([mark, count]): [Mark, string] => [mark, `${MARKS[mark]} ${integer(count)}`])
    return { marks, model: all((row) => row.models), child: all((row) => row.children) }
  }, [rows])
  const narrow = (more: Partial<Filter>, replace = false) =>
    change({ test: '', finding: '', 'tests shown': '', at: 'tests', ...more }, { replace })
  return (
    <>
      <div class="toolbar">
        <Search label="Filter by name or file" value={filter.find} onChange={(find, more) => narrow({ find }, more)} />
        {(['model', 'child'] as const)
          .filter((field) => choices[field].length > 0)
          .map((field) => (
            <select
              key={field}
              aria-label={`Filter by ${field}`}
              value={filter[field]}
              onChange={(event) => narrow({ [field]: event.currentTarget.value })}
            >
              <option value="">any {field}</option>
              {choices[field]}
            </select>
          ))}
      </div>
      <div class="toolbar">
        <Choice<string>
          label="Filter by outcome"
          options={[['', `all ${integer(rows.length)}`], ...choices.marks]}
          value={filter.test || filter.finding ? 'linked' : filter.outcome}
          onChange={(outcome) => narrow({ outcome })}
        />
        <span role="status" class="muted">
          {integer(matching)} of {integer(rows.length)} shown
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
