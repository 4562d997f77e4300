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
import { type Axis, Line, Path, Plot, Point, spotOf, ticksUpTo } from './plot.js'
import { isMoved, spreadOut } from './spread.js'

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
    const isAsBilled = cost_unit === 'usd' && !isUneven(comparison) && !side.steady_cost_usd
    const costInterval = isAsBilled ? side.mean_cost_interval : null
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
  const unnumbered = points.filter((point) => !numbered.includes(point))
  const ends = numbered.flatMap(({ quality: { interval } }) => (interval ? [interval.low, interval.high] : []))
  const y: Axis = {
    ticks: qualityTicks([...ends, ...points.map(({ quality }) => quality.mean)]),
    format: qualityFormat(comparison.ranked_by),
    title: `${figureName(comparison)}${isLowerBetter(comparison) ? ' (lower is better)' : ''}, with 95% intervals`,
  }
  const spot = (cost: number, quality: number) => spotOf({ x, y }, along(cost), quality)
  const centre = ({ cost, quality }: SidePoint) => spot(cost, quality.mean)
  const title = ({ name, quality, cost }: SidePoint) => `${name}: ${y.format(quality.mean)}, ${money(cost)}`
  const placed = spreadOut(numbered.map((point) => ({ point, ...centre(point) })))
  const onFrontier = frontier.flatMap((side) => points.find(({ name }) => name === side) ?? [])

  return (
    <div class="quality-plot">
      <Plot label={`The ${figureName(comparison)} of each side against its ${x.title}`} x={x} y={y}>
        <Path kind="frontier" spots={onFrontier.map(centre)} />
        {unnumbered.map((point) => (
          <Point key={point.name} kind={`dot ${point.kind}`} at={centre(point)} title={title(point)} />
        ))}
        {placed.map(({ point: { name, kind, cost, costInterval, quality }, label, ...own }) => (
          <g key={name}>
            {quality.interval && (
              <Line kind={kind} from={spot(cost, quality.interval.low)} to={spot(cost, quality.interval.high)} />
            )}
            {costInterval && (
              <Line
                kind={kind}
                from={spot(costInterval.low, quality.mean)}
                to={spot(costInterval.high, quality.mean)}
              />
            )}
            <Line kind="leader" from={own} to={label} />
          </g>
        ))}
        {placed.filter(isMoved).map(({ point }) => (
          <Point key={point.name} kind={`marker ${point.kind}`} at={centre(point)} title={title(point)} />
        ))}
        {placed.toReversed().map((each) => {
          const { point, label } = each
          const kind = `point ${isMoved(each) ? 'moved' : point.kind}`
          return <Point key={point.name} kind={kind} at={label} title={title(point)} number={point.rank} />
        })}
      </Plot>
      <Key comparison={comparison} points={points} />
    </div>
  )
}

function Key({ comparison, points }: { comparison: FullComparison; points: SidePoint[] }) {
  const kinds = Object.entries(KINDS).filter(([kind]) => points.some((point) => point.kind === kind))
  const absent = comparison.ranking.filter((side) => !points.some(({ name }) => name === side))
  return (
    <p class="legend">
      {kinds.map(([kind, words]) => (
        <span key={kind} class={kind}>
          {words}
        </span>
      ))}
      {comparison.frontier.length > 1 && (
        <span class="frontier">frontier: no other side is both cheaper and better</span>
      )}
      <small>Numbers are the rows of the table.</small>
      {absent.length > 0 && <small>Not drawn, for lack of a cost or a result: {absent.join(', ')}</small>}
    </p>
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
