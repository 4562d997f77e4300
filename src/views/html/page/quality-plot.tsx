import { dollars, integer } from '../../../basics/numbers.js'
import type { FullComparison } from '../../../model/schema.js'
import { figureName, qualityFormat, qualityOf, rankedSides } from '../../experiment/table.js'
import { type Axis, Plot, spotOf, ticksUpTo, xOf, yOf } from './plot.js'
import { spreadOut } from './spread.js'

/** Quality against cost or, unless every side's cost is known, against tokens. Points bear their rank, not a colour. */
export function QualityPlot({ comparison }: { comparison: FullComparison }) {
  const sides = rankedSides(comparison)
  const priced = sides.every(([, side]) => side.cost_doubt === null)
  const tokensCompare = Object.values(comparison.against_baseline).some(({ token_difference }) => token_difference)
  const points = sides.flatMap(([name, side], at) => {
    const quality = qualityOf(side, comparison.ranked_by)
    const usage = priced ? side.mean_cost_usd : side.mean_tokens
    if (!quality || usage === null) return []
    let kind = name === comparison.recommended ? 'recommended' : ''
    if (side.failed_gates.length > 0) kind = 'fails'
    return { name, rank: at + 1, kind, quality, usage, spread: priced ? side.mean_cost_interval : null }
  })
  if (points.length === 0 || !(priced || tokensCompare)) return null

  const x: Axis = {
    ticks: ticksUpTo(Math.max(...points.map(({ usage, spread }) => spread?.high ?? usage)) * 1.02, 3),
    format: priced ? dollars : integer,
    title: priced ? 'mean cost per execution' : 'mean tokens per execution, since a cost is unknown',
  }
  const y: Axis = {
    ticks: qualityTicks(
      points.flatMap(({ quality }) => [quality.interval?.low ?? quality.mean, quality.interval?.high ?? quality.mean]),
    ),
    format: qualityFormat(comparison.ranked_by),
    title: `${figureName(comparison)}, with 95% intervals`,
  }
  const placed = spreadOut(points.map((point) => ({ ...point, ...spotOf({ x, y }, point.usage, point.quality.mean) })))
  return (
    <Plot label={`The ${figureName(comparison)} of each side against its ${priced ? 'cost' : 'tokens'}`} x={x} y={y}>
      {points.map(({ name, kind, quality: { mean, interval }, usage, spread }) => (
        <g key={name} class={`whiskers ${kind}`}>
          {interval && (
            <line x1={xOf(x, usage)} x2={xOf(x, usage)} y1={yOf(y, interval.low)} y2={yOf(y, interval.high)} />
          )}
          {spread && <line x1={xOf(x, spread.low)} x2={xOf(x, spread.high)} y1={yOf(y, mean)} y2={yOf(y, mean)} />}
        </g>
      ))}
      {placed.map(({ name, label, ...spot }) => (
        <line key={name} class="leader" x1={`${spot.x}%`} y1={`${spot.y}%`} x2={`${label.x}%`} y2={`${label.y}%`} />
      ))}
      {placed.toReversed().map(({ name, rank, kind, quality, usage, label }) => (
        <g key={name} class={`point ${kind}`}>
          <title>{`${name}: ${y.format(quality.mean)}, ${x.format(usage)}`}</title>
          <circle cx={`${label.x}%`} cy={`${label.y}%`} r={9} />
          <text x={`${label.x}%`} y={`${label.y}%`}>
            {rank}
          </text>
        </g>
      ))}
    </Plot>
  )
}

/** Just the tenths that the values span, so that intervals can be seen. */
function qualityTicks(values: number[]): number[] {
  const step = Math.max(...values) - Math.min(...values) > 0.5 ? 0.2 : 0.1
  const high = Math.max(1, Math.ceil(Math.max(...values) / step - 1e-9))
  const low = Math.min(high - 1, Math.floor(Math.min(...values) / step + 1e-9))
  return Array.from({ length: high - low + 1 }, (_, at) => Number(((low + at) * step).toFixed(1)))
}
