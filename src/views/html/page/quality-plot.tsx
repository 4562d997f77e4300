import { dollars, integer } from '../../../basics/numbers.js'
import type { FullComparison, Interval } from '../../../domain/schema.js'
import {
  estimateOf,
  figureName,
  isLowerBetter,
  isUneven,
  qualityFormat,
  qualityOf,
  rankedSides,
} from '../../experiment/table.js'
import { type Axis, Plot, spotOf, ticksUpTo, xOf, yOf } from './plot.js'
import { spreadOut } from './spread.js'

/** Among more sides, only those on the frontier and those to ship bear a number and intervals. */
const MOST_NUMBERED = 12
/** Costs that lie further apart than this go on a logarithmic axis. */
const MOST_LINEAR_RATIO = 20

const KINDS = { recommended: 'recommended', bet: 'best bet', fails: 'fails a gate', other: 'other sides' }

interface SidePoint {
  name: string
  rank: number
  kind: keyof typeof KINDS
  quality: { mean: number; interval: Interval | null }
  cost: number
  costInterval: Interval | null
}

/** A side whose cost is unknown has no place in the plot: any would be a claim. */
function pointsOf(comparison: FullComparison): SidePoint[] {
  const { recommended, best_bet, cost_unit } = comparison
  return rankedSides(comparison).flatMap(([name, side], at) => {
    const quality = qualityOf(comparison, name)
    const cost = estimateOf(comparison, name)?.cost ?? null
    if (!quality || cost === null) return []
    let kind: SidePoint['kind'] = name === best_bet?.side ? 'bet' : 'other'
    if (name === recommended) kind = 'recommended'
    if (side.failed_gates.length > 0) kind = 'fails'
    const costInterval = cost_unit === 'usd' && !isUneven(comparison) ? side.mean_cost_interval : null
    return { name, rank: at + 1, kind, quality, cost, costInterval }
  })
}

/** Quality against cost, with the frontier. Points bear their rank in the table. */
export function QualityPlot({ comparison }: { comparison: FullComparison }) {
  const points = pointsOf(comparison)
  if (points.length === 0) return null
  const { frontier, baseline, cost_unit } = comparison
  const money = cost_unit === 'usd' ? dollars : integer
  const { x, along } = costAxis(points, money, cost_unit === 'usd' ? 'cost' : 'tokens')

  const stands = ({ name, kind }: SidePoint) =>
    [baseline, ...frontier].includes(name) || kind === 'bet' || kind === 'recommended'
  const numbered = points.length > MOST_NUMBERED ? points.filter(stands) : points
  const ends = numbered.flatMap(({ quality: { interval } }) => (interval ? [interval.low, interval.high] : []))
  const y: Axis = {
    ticks: qualityTicks([...ends, ...points.map(({ quality }) => quality.mean)]),
    format: qualityFormat(comparison.ranked_by),
    title: `${figureName(comparison)}${isLowerBetter(comparison) ? ' (lower is better)' : ''}, with 95% intervals`,
  }
  const at = ({ cost, quality }: SidePoint) => ({ x: xOf(x, along(cost)), y: yOf(y, quality.mean) })
  const title = ({ name, quality, cost }: SidePoint) => `${name}: ${y.format(quality.mean)}, ${money(cost)}`
  const placed = spreadOut(
    numbered.map((point) => ({ point, ...spotOf({ x, y }, along(point.cost), point.quality.mean) })),
  )
  const onFrontier = frontier.flatMap((side) => points.find(({ name }) => name === side) ?? []).map(at)

  return (
    <div class="quality-plot">
      <Plot label={`The ${figureName(comparison)} of each side against its ${x.title}`} x={x} y={y}>
        {onFrontier.slice(1).map((to, step) => (
          <line key={to.x} class="frontier" x1={onFrontier[step]?.x} y1={onFrontier[step]?.y} x2={to.x} y2={to.y} />
        ))}
        {points
          .filter((point) => !numbered.includes(point))
          .map((point) => (
            <circle key={point.name} class={`dot ${point.kind}`} cx={at(point).x} cy={at(point).y} r={3.5}>
              <title>{title(point)}</title>
            </circle>
          ))}
        {numbered.map((point) => {
          const { name, kind, quality, costInterval } = point
          const centre = at(point)
          return (
            <g key={name} class={`whiskers ${kind}`}>
              {quality.interval && (
                <line
                  x1={centre.x}
                  x2={centre.x}
                  y1={yOf(y, quality.interval.low)}
                  y2={yOf(y, quality.interval.high)}
                />
              )}
              {costInterval && (
                <line
                  x1={xOf(x, along(costInterval.low))}
                  x2={xOf(x, along(costInterval.high))}
                  y1={centre.y}
                  y2={centre.y}
                />
              )}
            </g>
          )
        })}
        {placed.map(({ point, label, ...spot }) => (
          <line
            key={point.name}
            class="leader"
            x1={`${spot.x}%`}
            y1={`${spot.y}%`}
            x2={`${label.x}%`}
            y2={`${label.y}%`}
          />
        ))}
        {placed.toReversed().map(({ point, label }) => (
          <g key={point.name} class={`point ${point.kind}`}>
            <title>{title(point)}</title>
            <circle cx={`${label.x}%`} cy={`${label.y}%`} r={9} />
            <text x={`${label.x}%`} y={`${label.y}%`}>
              {point.rank}
            </text>
          </g>
        ))}
      </Plot>
      <Key comparison={comparison} points={points} />
    </div>
  )
}

function Key({ comparison, points }: { comparison: FullComparison; points: SidePoint[] }) {
  const kinds = Object.entries(KINDS).filter(([kind]) => points.some((point) => point.kind === kind))
  const absent = comparison.ranking.filter((side) => !points.some(({ name }) => name === side))
  return (
    <ul class="plot-key">
      {kinds.map(([kind, words]) => (
        <li key={kind} class={kind}>
          {words}
        </li>
      ))}
      {comparison.frontier.length > 1 && <li class="frontier">frontier: no other side is both cheaper and better</li>}
      <li class="note">Numbers are the rows of the table.</li>
      {absent.length > 0 && <li class="note">Not drawn, for lack of a cost or a result: {absent.join(', ')}</li>}
    </ul>
  )
}

/** `along` turns a cost into its value on the axis. */
function costAxis(points: SidePoint[], money: (cost: number) => string, unit: string) {
  const least = Math.min(...points.flatMap(({ cost }) => cost || []))
  const most = Math.max(...points.map(({ cost, costInterval }) => costInterval?.high ?? cost))
  const title = `mean ${unit} per execution`
  if (most / least <= MOST_LINEAR_RATIO) {
    return { x: { ticks: ticksUpTo(most * 1.02, 3), format: money, title }, along: (cost: number) => cost }
  }
  // Zero has no logarithm, so free sides get a tick of their own below the others.
  const hasFree = points.some(({ cost }) => cost === 0)
  const first = Math.floor(Math.log10(least)) - Number(hasFree)
  const ticks = Array.from({ length: Math.ceil(Math.log10(most)) - first + 1 }, (_, step) => first + step)
  const format = (power: number) => money(hasFree && power === first ? 0 : 10 ** power)
  const x = { ticks, format, title: `${title}, on a logarithmic scale` }
  return { x, along: (cost: number) => Math.max(first, Math.log10(cost)) }
}

/** Just the tenths that the values span, so that intervals can be seen. */
function qualityTicks(values: number[]): number[] {
  const step = Math.max(...values) - Math.min(...values) > 0.5 ? 0.2 : 0.1
  const high = Math.max(1, Math.ceil(Math.max(...values) / step - 1e-9))
  const low = Math.min(high - 1, Math.floor(Math.min(...values) / step + 1e-9))
  return Array.from({ length: high - low + 1 }, (_, at) => Number(((low + at) * step).toFixed(1)))
}
