import { dollars, integer, plural } from '../../../basics/numbers.js'
import { expenseCells } from '../../usage-rows.js'
import { runTimes } from '../run-times.js'
import type { TrendMeasure, TrendSeries } from '../trend.js'
import { type Axis, Line, Path, Plot, Point, spotOf, ticksUpTo } from './plot.js'
import { trend } from './this-run.js'
import { Disclosure, Table } from './widgets.js'

const hasLine = ({ points }: TrendSeries): boolean => points.some((point) => 'value' in point)

export function Trend() {
  const { runs, series, change } = trend
  if (runs.length < 2) return <p class="muted">The trend appears once this project has an earlier run.</p>
  const { points } = hasLine(series.cost) ? series.cost : series.tokens
  const times = runTimes(runs)
  const rows = runs.map(({ expense }, at) => {
    const point = points[at]
    return [
      `${at + 1}. ${times[at]}`,
      point && 'reasons' in point ? point.reasons.join(', ') : 'on the line',
      ...expenseCells(expense),
    ]
  })
  const header = ['run (UTC)', 'standing', 'calls', 'tokens', 'cost']
  const apart = rows.filter((_, at) => 'reasons' in (points[at] ?? {}))
  return (
    <>
      {change && <p class="advice">{change}</p>}
      <div class="columns">
        {hasLine(series.cost) && <TrendPlot series={series.cost} times={times} measure="cost" />}
        {hasLine(series.tokens) && <TrendPlot series={series.tokens} times={times} measure="tokens" />}
      </div>
      <p class="muted">
        The line joins whole, live runs with the same set-up, each at its own rates. It counts one execution of each
        test that all of them completed.
        {apart.length > 0 && ' These runs do not compare with them, and are only marked:'}
      </p>
      {apart.length > 0 && <Table rows={[header, ...apart]} />}
      <Disclosure name="all runs" summary="The totals of all runs">
        {() => <Table rows={[header, ...rows]} />}
      </Disclosure>
    </>
  )
}

function TrendPlot({ series, times, measure }: { series: TrendSeries; times: string[]; measure: TrendMeasure }) {
  const { points, tests, partial } = series
  const line = points.flatMap((point, at) => ('value' in point ? { at, value: point.value } : []))
  const apart = points.flatMap((point, at) => ('reasons' in point ? { at, reasons: point.reasons } : []))
  const x: Axis = { ticks: [0, points.length - 1], format: (at) => times[at]?.slice('yyyy-'.length) ?? '' }
  const y: Axis = {
    ticks: ticksUpTo(Math.max(...line.map(({ value }) => value)), 4),
    format: measure === 'cost' ? dollars : integer,
    title: `${measure === 'cost' ? 'estimated cost' : 'tokens'} of ${plural(tests, 'test')}${partial ? ' (partial)' : ''}`,
  }
  const spot = ({ at, value }: { at: number; value: number }) => spotOf({ x, y }, at, value)
  return (
    <Plot label={`The ${measure} of each run`} x={x} y={y}>
      {apart.map(({ at, reasons }) => {
        const foot = spot({ at, value: 0 })
        const top = { ...foot, y: 0 }
        return (
          <g key={at}>
            <Line kind="leader" from={foot} to={top} />
            <Point kind="point apart" at={top} title={`${times[at]}: ${reasons.join(', ')}`} number={at + 1} />
          </g>
        )
      })}
      <Path kind="series" spots={line.map(spot)} />
      {line.map((run) => (
        <Point key={run.at} kind="point" at={spot(run)} title={`${times[run.at]}: ${y.format(run.value)}`} />
      ))}
    </Plot>
  )
}
