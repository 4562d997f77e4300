import type { ComponentChildren } from 'preact'
import type { Spot } from './spread.js'

export interface Axis {
  /** Evenly spaced, from the lowest value to the highest. */
  ticks: number[]
  format(value: number): string
  title?: string
}

/** Round values from 0 to at least `most`, in at most `steps` steps. */
export function ticksUpTo(most: number, steps: number): number[] {
  if (most <= 0) return [0, 1]
  const power = 10 ** Math.floor(Math.log10(most / steps))
  const step = [1, 2, 5, 10].map((factor) => factor * power).find((each) => each * steps >= most) ?? most
  return Array.from({ length: Math.ceil(most / step - 1e-9) + 1 }, (_, at) => at * step)
}

function percentAlong({ ticks }: Axis, value: number): number {
  const low = ticks[0] ?? 0
  const span = (ticks.at(-1) ?? 1) - low
  return span > 0 ? (100 * (value - low)) / span : 0
}

export const spotOf = (axes: { x: Axis; y: Axis }, x: number, y: number): Spot => ({
  x: percentAlong(axes.x, x),
  y: 100 - percentAlong(axes.y, y),
})

export function Line({ from, to, kind }: { from: Spot; to: Spot; kind: string }) {
  return <line class={kind} x1={`${from.x}%`} y1={`${from.y}%`} x2={`${to.x}%`} y2={`${to.y}%`} />
}

/** A line through the spots. A `polyline` would not take percentages. */
export function Path({ spots, kind }: { spots: Spot[]; kind: string }) {
  return spots.slice(1).map((to, at) => <Line key={at} from={spots[at] ?? to} to={to} kind={kind} />)
}

/** With a `number` it is large enough to bear it. */
export function Point({ at, kind, title, number }: { at: Spot; kind: string; title: string; number?: number }) {
  const [x, y] = [`${at.x}%`, `${at.y}%`]
  return (
    <g class={kind}>
      <title>{title}</title>
      <circle cx={x} cy={y} r={number ? 9 : 4} />
      <text x={x} y={y}>
        {number}
      </text>
    </g>
  )
}

/** Labels are ordinary text around the drawing, which takes the room that is left. So no font or width clips them. */
export function Plot({ label, x, y, children }: { label: string; x: Axis; y: Axis; children: ComponentChildren }) {
  return (
    <figure class="plot">
      <figcaption>{y.title}</figcaption>
      <div class="y-ticks">
        {y.ticks.toReversed().map((tick) => (
          <span key={tick}>{y.format(tick)}</span>
        ))}
      </div>
      <svg role="img" aria-label={label}>
        {y.ticks.map((tick) => {
          const height = spotOf({ x, y }, 0, tick).y
          return <Line key={tick} kind="grid" from={{ x: 0, y: height }} to={{ x: 100, y: height }} />
        })}
        {children}
      </svg>
      <div class="x-ticks">
        {x.ticks.map((tick) => (
          <span key={tick}>
            <span>{x.format(tick)}</span>
          </span>
        ))}
      </div>
      {x.title && <p>{x.title}</p>}
    </figure>
  )
}
