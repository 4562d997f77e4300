import { useMemo } from 'preact/hooks'
import { integer, plural } from '../../../basics/numbers.js'
import type { FullComparison, Test } from '../../../domain/schema.js'
import { type Figure, SUCCESS } from '../../../verdicts/figures.js'
import { type CaseRow, caseRowsOf, caseTableOf, lossOf } from '../../answers/case-table.js'
import { sideTags } from '../../experiment/table.js'
import { type AddressSettings, change, useKey, useSetting } from './address.js'
import { ONLY, searchCases, sortedCases } from './case-filters.js'
import { CaseGrid } from './case-grid.js'
import { Choice, Search, useReport } from './parts.js'

const keyOfFigure = ({ name }: Figure): string => (name === null ? 'success' : `score ${name}`)

const figureLabel = ({ name, lowerIsBetter }: Figure): string =>
  `${name ?? 'passed or failed'}${lowerIsBetter ? ' (lower is better)' : ''}`

/** An experiment's cases by its sides, with what narrows them down. */
export function Cases({ test, comparison }: { test: Test; comparison: FullComparison }) {
  const { answerOf } = useReport()
  const scope = useKey('')
  const [query] = useSetting('find')
  const [only] = useSetting('only')
  const [loses] = useSetting('loses')
  const [shown] = useSetting('figure')
  const [sort] = useSetting('sort')

  const table = useMemo(() => caseTableOf(test), [test])
  const { sides } = table
  const columns = useMemo(() => sides.map((side) => ({ side, tags: sideTags(comparison, side) })), [table])
  const figures = [...table.figures.scores.values(), SUCCESS]
  const figure = figures.find((each) => keyOfFigure(each) === shown) ?? table.figures.ranking
  const loser = sides.indexOf(loses)
  const rows = useMemo(() => caseRowsOf(table, figure), [figure])
  const counts = useMemo(() => countsOf(rows, sides), [rows])
  const ordered = useMemo(() => sortedCases(rows, sort, sides, loser), [rows, sort, loser])
  const matching = useMemo(() => {
    const has = Object.entries(ONLY).find(([key]) => key === only)?.[1].has
    const wanted = ordered.filter((row) => (has?.(row) ?? true) && (loser < 0 || lossOf(row, loser) !== undefined))
    return searchCases(wanted, query, answerOf)
  }, [ordered, only, query])

  /** Another choice of cases starts on its first page, with none open. */
  const choose = (settings: AddressSettings, replace = false) => {
    const all = Object.entries({ page: '', case: '', side: '', ...settings })
    change(
      { ...Object.fromEntries(all.map(([name, value]) => [scope + name, value])), at: `${scope}cases` },
      { replace },
    )
  }
  return (
    <div class="cases" id={`${scope}cases`}>
      <h3>{comparison.cases === null ? 'Repetitions' : 'Cases'}</h3>
      <div class="toolbar">
        <Search
          label="Search cases, answers and reasons"
          value={query}
          onChange={(find, more) => choose({ find }, more)}
        />
        {sides.length > 1 && (
          <select
            aria-label="Where a side loses"
            value={loser < 0 ? '' : loses}
            onChange={(event) => choose({ loses: event.currentTarget.value, sort: '' })}
          >
            <option value="">where a side loses…</option>
            {sides.map((side, at) => (
              <option key={side} value={side}>
                {side} loses {integer(counts.losses[at] ?? 0)}
              </option>
            ))}
          </select>
        )}
        {figures.length > 1 && (
          <select
            aria-label="Score to show"
            value={keyOfFigure(figure)}
            onChange={(event) => choose({ figure: event.currentTarget.value })}
          >
            {figures.map((each) => (
              <option key={keyOfFigure(each)} value={keyOfFigure(each)}>
                {figureLabel(each)}
              </option>
            ))}
          </select>
        )}
      </div>
      <div class="toolbar">
        <Choice label="Cases to show" options={counts.choices} value={only} onChange={(only) => choose({ only })} />
        <span role="status" class="muted">
          {integer(matching.length)} of {plural(rows.length, comparison.cases === null ? 'repetition' : 'case')}
          {sort === '' && (loser < 0 ? ', those that differ most first' : ', the largest loss first')}
        </span>
      </div>
      <CaseGrid rows={matching} columns={columns} figure={figure} sort={sort} onSort={(sort) => choose({ sort })} />
    </div>
  )
}

function countsOf(rows: CaseRow[], sides: string[]): { choices: [string, string][]; losses: number[] } {
  const choices = Object.entries(ONLY).flatMap(([key, { label, has }]): [string, string][] => {
    const count = rows.filter(has).length
    return count > 0 ? [[key, `${label} ${integer(count)}`]] : []
  })
  const losses = sides.map((_, column) => rows.filter((row) => lossOf(row, column) !== undefined).length)
  return { choices: [['', `all ${integer(rows.length)}`], ...choices], losses }
}
