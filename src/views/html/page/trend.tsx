import { dollars, integer } from '../../../basics/numbers.js'
import { tokenSum } from '../../../model/tokens.js'
import { callCount, cost, tokenCount } from '../../figures.js'
import { reasonsApart, runTimes, type TrendMeasure, type TrendPoint } from '../trend.js'
import { Disclosure, Table } from './parts.js'
import { type Axis, Plot, ticksUpTo, xOf, yOf } from './plot.js'

export function Trend({ points }: { points: TrendPoint[] }) {
  if (points.length < 2) return <p class="muted">The trend appears once this project has an earlier run.</p>
  const reasons = reasonsApart(points, 'cost')
  const times = runTimes(points)
  const rows = points.map(({ totals, gaps }, at) => [
    `${at + 1}. ${times[at]}`,
    reasons[at]?.join(', ') || 'on the line',
    callCount(totals),
    tokenCount(totals),
    gaps.includes('replayed') && totals.estimated_cost_usd !== null ? `would cost ${cost(totals)}` : cost(totals),
  ])
  const header = ['run (UTC)', 'standing', 'calls', 'tokens', 'cost']
  const apart = rows.filter((_, at) => reasons[at]?.length)
  return (
    <>
      <div class="columns">
        <TrendPlot points={points} measure="cost" />
        <TrendPlot points={points} measure="tokens" />
      </div>
      <p class="muted">
        The line joins whole, live runs with the same set-up, each at its own rates.
        {apart.length > 0 && ' These runs do not compare with them, and are drawn hollow:'}
      </p>
      {apart.length > 0 && <Table rows={[header, ...apart]} />}
      <Disclosure summary="All runs as a table">{() => <Table rows={[header, ...rows]} />}</Disclosure>
    </>
  )
}

function TrendPlot({ points, measure }: { points: TrendPoint[]; measure: TrendMeasure }) {
  const reasons = reasonsApart(points, measure)
  const times = runTimes(points)
  const marks = points.flatMap(({ totals }, at) => {
    const value = measure === 'cost' ? totals.estimated_cost_usd : tokenSum(totals.tokens)
    const figure = measure === 'cost' ? cost(totals) : tokenCount(totals)
    const apart = reasons[at] ?? []
    const label = [`${times[at]}: ${figure}`, ...apart].join(', ')
    return value === null
      ? []
      : { at, value, label, onLine: apart.length === 0, whole: totals.cost_status === 'complete' }
  })
  if (marks.length === 0) return null
  const line = marks.filter(({ onLine }) => onLine)
  const partial = measure === 'cost' && line.some(({ whole }) => !whole)
  const x: Axis = { ticks: [0, points.length - 1], format: (at) => times[at]?.slice('yyyy-'.length) ?? '' }
  const y: Axis = {
    ticks: ticksUpTo(Math.max(...marks.map(({ value }) => value)), 4),
    format: measure === 'cost' ? dollars : integer,
    title: measure === 'cost' ? `estimated cost${partial ? ' (partial)' : ''}` : 'tokens',
  }
  return (
    <Plot label={`The ${measure} of each run`} x={x} y={y}>
      {line.map((to, index) => {
        const from = line[index - 1]
        return (
          from && (
            <line
              key={to.at}
              class="series"
              x1={xOf(x, from.at)}
              y1={yOf(y, from.value)}
              x2={xOf(x, to.at)}
              y2={yOf(y, to.value)}
            />
          )
        )
      })}
      {marks.map(({ at, value, label, onLine }) => (
        <g key={at} class={onLine ? 'point' : 'point apart'}>
          <title>{label}</title>
          <circle cx={xOf(x, at)} cy={yOf(y, value)} r={onLine ? 4 : 9} />
          {!onLine && (
            <text x={xOf(x, at)} y={yOf(y, value)}>
              {at + 1}
            </text>
          )}
        </g>
      ))}
    </Plot>
  )
}
