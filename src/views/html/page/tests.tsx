import { useMemo, useState } from 'preact/hooks'
import { integer, orUnknown, plural } from '../../../basics/numbers.js'
import { trialsOf } from '../../../model/pass-rate.js'
import type { Test } from '../../../model/schema.js'
import { COUNTERS } from '../../../model/tokens.js'
import { callCount, callsSeen } from '../../figures.js'
import { Executions, SessionDetails } from './execution.js'
import { Choice, Paged } from './parts.js'
import { type Filter, filtered, MARKS, type Mark, markCounts, type Row } from './rows.js'
import { costOrder, costText } from './usage.js'

interface Column {
  label: string
  /** `null` goes last either way. */
  key(row: Row): string | number | null
  /** Left out on a narrow screen. */
  wide?: boolean
}

const OUTCOME_ORDER = { passed: 0, skipped: 1, failed: 2 }

function columnsOf(rows: readonly Row[]): Column[] {
  const order = costOrder(rows.map(({ shown }) => shown))
  return [
    { label: 'test', key: ({ name }) => name.toLowerCase() },
    { label: 'outcome', key: ({ test }) => (test ? OUTCOME_ORDER[test.outcome] : null) },
    { label: 'calls', key: ({ shown }) => callsSeen(shown.totals), wide: true },
    ...COUNTERS.map((counter) => ({
      label: counter.replace('_', ' '),
      key: ({ shown }: Row) => shown.totals.tokens[counter],
      wide: true,
    })),
    { label: 'cost', key: ({ shown }) => order(shown) },
  ]
}

function sorted(rows: readonly Row[], { key }: Column, descending: boolean): Row[] {
  const keyed = rows.map((row) => ({ row, key: key(row) }))
  keyed.sort(({ key: a }, { key: b }) => {
    if (a === b) return 0
    if (a === null || b === null) return a === null ? 1 : -1
    return a < b === descending ? 1 : -1
  })
  return keyed.map(({ row }) => row)
}

interface TestsProps {
  rows: Row[]
  filter: Filter
  onFilter(filter: Filter): void
}

export function Tests({ rows, filter, onFilter }: TestsProps) {
  const columns = useMemo(() => columnsOf(rows), [rows])
  const [sort, setSort] = useState({ by: columns.at(-1), descending: true })
  const ordered = useMemo(() => (sort.by ? sorted(rows, sort.by, sort.descending) : rows), [sort])
  const matching = useMemo(() => filtered(ordered, filter), [ordered, filter])
  const sortBy = (by: Column) => setSort({ by, descending: by === sort.by ? !sort.descending : by !== columns[0] })
  const direction = sort.descending ? 'descending' : 'ascending'
  return (
    <>
      <Filters rows={rows} filter={filter} onFilter={onFilter} matching={matching.length} />
      <Paged items={matching} size={50}>
        {(shown) => (
          <table class="tests">
            <thead>
              <tr>
                {columns.map((column) => (
                  <th
                    key={column.label}
                    scope="col"
                    class={column.wide ? 'wide' : undefined}
                    aria-sort={column === sort.by ? direction : 'none'}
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
                <TestRow key={`${filter.ids?.length} ${row.id}`} row={row} startsOpen={filter.ids?.length === 1} />
              ))}
            </tbody>
          </table>
        )}
      </Paged>
    </>
  )
}

function Filters({ rows, filter, onFilter, matching }: TestsProps & { matching: number }) {
  const choices = useMemo(() => {
    // Made once, since Preact then skips them at each key, however many there are.
    const all = (names: (row: Row) => string[]) =>
      [...new Set(rows.flatMap(names))].sort().map((name) => (
        <option key={name} value={name}>
          {name}
        </option>
      ))
    const marks = markCounts(rows).map(([mark, count]): [Mark, string] => [mark, `${MARKS[mark]} ${integer(count)}`])
    return { marks, model: all((row) => row.models), child: all((row) => row.children) }
  }, [rows])
  const change = (more: Partial<Filter>) => onFilter({ ...filter, ids: undefined, ...more })
  return (
    <>
      <div class="toolbar">
        <input
          type="search"
          placeholder="Filter by name or file"
          aria-label="Filter tests"
          value={filter.text}
          onInput={(event) => change({ text: event.currentTarget.value })}
        />
        {(['model', 'child'] as const)
          .filter((field) => choices[field].length > 0)
          .map((field) => (
            <select
              key={field}
              aria-label={`Filter by ${field}`}
              value={filter[field]}
              onChange={(event) => change({ [field]: event.currentTarget.value })}
            >
              <option value="">any {field}</option>
              {choices[field]}
            </select>
          ))}
      </div>
      <div class="toolbar">
        <Choice<Mark | '' | 'linked'>
          label="Filter by outcome"
          options={[['', `all ${integer(rows.length)}`], ...choices.marks]}
          value={filter.ids ? 'linked' : filter.mark}
          onChange={(mark) => change({ mark: mark as Mark | '' })}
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
  const passed = trials.filter(({ classification }) => classification === 'passed').length
  const notes = trials.length > 1 ? [`${integer(passed)} of ${plural(trials.length, 'execution')} passed`] : []
  if (test.outcome === 'failed' && passed === trials.length) {
    notes.push(test.sides ? 'a gate or a hook failed' : 'failed outside its body')
  }
  return [...notes, ...marks.filter((mark) => mark !== test.outcome).map((mark) => MARKS[mark])]
}

function TestRow({ row, startsOpen }: { row: Row; startsOpen: boolean }) {
  const { name, file, test, shown, sessions, marks } = row
  const [open, setOpen] = useState(startsOpen)
  return (
    <>
      <tr data-item>
        <th scope="row">
          <button type="button" aria-expanded={open} onClick={() => setOpen(!open)}>
            <span>{name}</span>
            <small>{file}</small>
          </button>
        </th>
        <td class="outcome">
          {test && <span class={`badge ${test.outcome}`}>{test.outcome}</span>}
          {test && outcomeNotes(test, marks).map((note) => <small key={note}>{note}</small>)}
        </td>
        <td class="wide">{callCount(shown.totals)}</td>
        {COUNTERS.map((counter) => (
          <td key={counter} class="wide">
            {orUnknown(shown.totals.tokens[counter])}
          </td>
        ))}
        <td class="cost">{costText(shown)}</td>
      </tr>
      {open && (
        <tr class="opened">
          <td colSpan={8}>
            {test ? (
              <Executions test={test} executions={test.executions} />
            ) : (
              sessions.map((session, at) => <SessionDetails key={at} session={session} />)
            )}
          </td>
        </tr>
      )}
    </>
  )
}
