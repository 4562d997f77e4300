import { dollars, integer, plural } from '../../../basics/numbers.js'
import { expenseCells } from '../../usage-rows.js'
import { runTimes } from '../run-times.js'
import type { TrendMeasure, TrendSeries } from '../trend.js'
import { Disclosure, Table, useReport } from './parts.js'
import { type Axis, Plot, ticksUpTo, xOf, yOf } from './plot.js'

const hasLine = ({ points }: TrendSeries): boolean => points.some((point) => 'value' in point)

export function Trend() {
  const { runs, series, change } = useReport().trend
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
  return (
    <Plot label={`The ${measure} of each run`} x={x} y={y}>
      {apart.map(({ at, reasons }) => (
        <g key={at} class="point apart">
          <title>{`${times[at]}: ${reasons.join(', ')}`}</title>
          <line class="leader" x1={xOf(x, at)} x2={xOf(x, at)} y1="0" y2="100%" />
          <circle cx={xOf(x, at)} cy="0" r={9} />
          <text x={xOf(x, at)} y="0">
            {at + 1}
          </text>
        </g>
      ))}
      {line.slice(1).map((to, index) => {
        const from = line[index] ?? to
        const ends = { x1: xOf(x, from.at), y1: yOf(y, from.value), x2: xOf(x, to.at), y2: yOf(y, to.value) }
        return <line key={to.at} class="series" {...ends} />
      })}
      {line.map(({ at, value }) => (
        <g key={at} class="point">
          <title>{`${times[at]}: ${y.format(value)}`}</title>
          <circle cx={xOf(x, at)} cy={yOf(y, value)} r={4} />
        </g>
      ))}
    </Plot>
  )
}
