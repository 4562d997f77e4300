import { Fragment } from 'preact'
import { useLayoutEffect, useRef } from 'preact/hooks'
import { integer } from '../../../basics/numbers.js'
import type { Figure } from '../../../verdicts/figures.js'
import type { CaseRow, CellResult } from '../../answers/case-table.js'
import { qualityFormat } from '../../experiment/table.js'
import { useKey, useSettings } from './address.js'
import { heatOf } from './answer.js'
import { BY_NAME, bySide } from './case-filters.js'
import { CaseView, type SideColumn } from './case-view.js'
import { useGridKeys } from './grid-keys.js'
import { Within } from './widgets.js'

interface Props {
  rows: CaseRow[]
  columns: SideColumn[]
  figure: Figure
  sort: string
  onSort(sort: string): void
}

const MOST_ROWS = 20
/** With hundreds of sides, a page has fewer rows, so that it is still drawn at once. */
const MOST_CELLS = 2000

/** A page of cases by sides. One case can be open, below its row. */
export function CaseGrid({ rows, columns, figure, sort, onSort }: Props) {
  const caseId = useKey('case')
  const [{ case: openName, side: chosen, page: pageNumber }, set] = useSettings('case', 'side', 'page')
  const rowsPerPage = Math.min(MOST_ROWS, Math.ceil(MOST_CELLS / columns.length))
  const opened = rows.findIndex(({ name }) => name === openName)
  const pages = Math.ceil(rows.length / rowsPerPage)
  const wantedPage = opened < 0 ? Math.floor(Number(pageNumber) || 1) - 1 : Math.floor(opened / rowsPerPage)
  const page = Math.max(0, Math.min(pages - 1, wantedPage))
  const start = page * rowsPerPage

  /** Turns to the page of a row and, if a column is given, opens its case. */
  const show = (row: number, column?: number, replace = false) => {
    const settings = {
      page: row < rowsPerPage ? '' : String(Math.floor(row / rowsPerPage) + 1),
      case: column === undefined ? '' : (rows[row]?.name ?? ''),
      side: columns[(column ?? 0) - 1]?.side ?? '',
      at: column === undefined ? 'cases' : 'case',
    }
    set(settings, replace)
  }
  const chosenColumn = columns.findIndex(({ side }) => side === chosen) + 1
  const { frame, cell, refocus } = useGridKeys(
    { rows: rows.length, columns: columns.length + 1, rowsPerPage },
    opened < 0 ? { row: start, column: 0 } : { row: opened, column: chosenColumn },
    ({ row, column }) => {
      // An open case follows the arrows, so that cases can be read one after another.
      if (opened >= 0) show(row, column, true)
      else if (row < start || row >= start + rowsPerPage) show(row, undefined, true)
    },
  )
  const toggle = (row: number, column: number) =>
    show(row, row === opened && (column === 0 || column === chosenColumn) ? undefined : column)
  const closeOnEscape = ({ key }: KeyboardEvent) => {
    if (key !== 'Escape' || opened < 0) return
    show(opened)
    refocus()
  }

  const openRow = useRef<HTMLTableRowElement>(null)
  useLayoutEffect(() => {
    openRow.current?.nextElementSibling?.scrollIntoView({ block: 'nearest' })
    openRow.current?.scrollIntoView({ block: 'nearest' })
  }, [openName])

  if (rows.length === 0) return <p class="muted">No case matches.</p>
  const heading = (by: string, column: number, label: string, tags: string[] = []) => (
    <th key={by} scope="col" aria-sort={orderOf(sort, by).now}>
      <button type="button" {...cell(-1, column)} onClick={() => onSort(orderOf(sort, by).next)}>
        {label}
      </button>
      <small class="tags">{tags.join(', ')}</small>
    </th>
  )
  return (
    <>
      <div class="scroller" ref={frame}>
        <table class="grid" onKeyDown={closeOnEscape}>
          <thead>
            <tr>
              {heading(BY_NAME, 0, 'case')}
              {columns.map(({ side, tags }, at) => heading(bySide(side), at + 1, side, tags))}
            </tr>
          </thead>
          <tbody>
            {rows.slice(start, start + rowsPerPage).map((row, offset) => {
              const at = start + offset
              const isOpen = at === opened
              return (
                <Fragment key={row.name}>
                  <tr id={isOpen ? caseId : undefined} ref={isOpen ? openRow : null}>
                    <th scope="row">
                      <button type="button" aria-expanded={isOpen} {...cell(at, 0)} onClick={() => toggle(at, 0)}>
                        {row.name}
                      </button>
                    </th>
                    {row.results.map((result, column) => (
                      <td key={column}>
                        <button
                          type="button"
                          class={`cell cell-${result.label.kind}`}
                          style={heatOf(row.merits[column] ?? 0)}
                          aria-pressed={isOpen && column + 1 === chosenColumn}
                          {...cell(at, column + 1)}
                          onClick={() => toggle(at, column + 1)}
                        >
                          <CellText result={result} figure={figure} />
                        </button>
                      </td>
                    ))}
                  </tr>
                  {isOpen && (
                    <tr class="opened-case">
                      <td colSpan={columns.length + 1}>
                        <Within name={row.name}>
                          <CaseView row={row} columns={columns} chosen={chosen} />
                        </Within>
                      </td>
                    </tr>
                  )}
                </Fragment>
              )
            })}
          </tbody>
        </table>
      </div>
      <div class="toolbar pager">
        {pages > 1 && (
          <>
            <button type="button" class="more" disabled={page === 0} onClick={() => show(start - rowsPerPage)}>
              Previous
            </button>
            <span>
              page {integer(page + 1)} of {integer(pages)}
            </span>
            <button type="button" class="more" disabled={page === pages - 1} onClick={() => show(start + rowsPerPage)}>
              Next
            </button>
          </>
        )}
        <small class="wide">Arrow keys move, Enter opens a case, and Esc closes it.</small>
      </div>
    </>
  )
}

/** A heading sorts upwards, then downwards, then not at all. */
function orderOf(sort: string, by: string): { now?: 'ascending' | 'descending'; next: string } {
  if (sort === by) return { now: 'ascending', next: `-${by}` }
  return sort === `-${by}` ? { now: 'descending', next: '' } : { next: by }
}

/** Every state is named in words, for readers who cannot tell the colours apart. */
function CellText({ result: { value, label }, figure }: { result: CellResult; figure: Figure }) {
  if (value === undefined || figure.name === null) return <>{label.words}</>
  return (
    <>
      {qualityFormat(figure.name)(value)}
      {label.kind !== 'passed' && <small> {label.words}</small>}
    </>
  )
}
