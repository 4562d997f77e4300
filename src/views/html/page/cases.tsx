import { useMemo } from 'preact/hooks'
import { integer, plural } from '../../../basics/numbers.js'
import type { FullComparison, Test } from '../../../domain/schema.js'
import { type Figure, SUCCESS } from '../../../verdicts/figures.js'
import { type CaseRow, caseRowsOf, caseTableOf, firstFigure, lossOf } from '../../answers/case-table.js'
import { sideTags } from '../../experiment/table.js'
import { type AddressSettings, useKey, useSettings } from './address.js'
import { ONLY, searchCases, sortedCases } from './case-filters.js'
import { CaseGrid } from './case-grid.js'
import { ButtonRow, type Option, Search, Select } from './widgets.js'

const keyOfFigure = ({ name }: Figure): string => (name === null ? 'success' : `score ${name}`)

const optionOf = (figure: Figure): Option => [
  keyOfFigure(figure),
  `${figure.name ?? 'passed or failed'}${figure.lowerIsBetter ? ' (lower is better)' : ''}`,
]

/** An experiment's cases by its sides, with what narrows them down. */
export function Cases({ test, comparison }: { test: Test; comparison: FullComparison }) {
  const id = useKey('cases')
  const [{ find, only, loses, figure: shown, sort }, set] = useSettings('find', 'only', 'loses', 'figure', 'sort')

  const table = useMemo(() => caseTableOf(test), [test])
  const { sides } = table
  const columns = useMemo(() => sides.map((side) => ({ side, tags: sideTags(comparison, side) })), [table])
  const figures = [...table.figures.scores.values(), SUCCESS]
  const figure = figures.find((each) => keyOfFigure(each) === shown) ?? firstFigure(table.figures, comparison)
  const loser = sides.indexOf(loses)
  const rows = useMemo(() => caseRowsOf(table, figure), [figure])
  const options = useMemo(() => optionsOf(rows, sides), [rows])
  const ordered = useMemo(() => sortedCases(rows, sort, sides, loser), [rows, sort, loser])
  const has = Object.entries(ONLY).find(([key]) => key === only)?.[1].has
  const wanted = ordered.filter((row) => (has?.(row) ?? true) && (loser < 0 || lossOf(row, loser) !== undefined))
  const matching = searchCases(wanted, find)

  /** Another choice of cases starts on its first page, with none open. */
  const choose = (settings: AddressSettings, replace = false) =>
    set({ page: '', case: '', side: '', at: 'cases', ...settings }, replace)
  return (
    <div class="cases" id={id}>
      <h3>{comparison.cases === null ? 'Repetitions' : 'Cases'}</h3>
      <div class="toolbar">
        <Search
          label="Search cases, answers and reasons"
          value={find}
          onChange={(find, more) => choose({ find }, more)}
        />
        {sides.length > 1 && (
          <Select
            label="Where a side loses"
            options={options.loses}
            value={loser < 0 ? '' : loses}
            onChange={(loses) => choose({ loses, sort: '' })}
          />
        )}
        {figures.length > 1 && (
          <Select
            label="Score to show"
            options={figures.map(optionOf)}
            value={keyOfFigure(figure)}
            onChange={(figure) => choose({ figure })}
          />
        )}
      </div>
      <div class="toolbar">
        <ButtonRow label="Cases to show" options={options.only} value={only} onChange={(only) => choose({ only })} />
        <span role="status" class="muted">
          {integer(matching.length)} of {plural(rows.length, comparison.cases === null ? 'repetition' : 'case')}
          {sort === '' && (loser < 0 ? ', those that differ most first' : ', the largest loss first')}
        </span>
      </div>
      <CaseGrid rows={matching} columns={columns} figure={figure} sort={sort} onSort={(sort) => choose({ sort })} />
    </div>
  )
}

/** The ways to narrow the cases down, each with how many it leaves. */
function optionsOf(rows: CaseRow[], sides: string[]): Record<'only' | 'loses', Option[]> {
  const only = Object.entries(ONLY).flatMap(([key, { label, has }]): Option[] => {
    const count = rows.filter(has).length
    return count > 0 ? [[key, `${label} ${integer(count)}`]] : []
  })
  const lossesIn = (column: number) => rows.filter((row) => lossOf(row, column) !== undefined).length
  const loses = sides.map((side, column): Option => [side, `${side} loses ${integer(lossesIn(column))}`])
  return { only: [['', `all ${integer(rows.length)}`], ...only], loses: [['', 'where a side loses…'], ...loses] }
}
