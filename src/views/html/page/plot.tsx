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

export const xOf = (axis: Axis, value: number): string => `${percentAlong(axis, value)}%`

export const yOf = (axis: Axis, value: number): string => `${100 - percentAlong(axis, value)}%`

export const spotOf = (axes: { x: Axis; y: Axis }, x: number, y: number): Spot => ({
  x: percentAlong(axes.x, x),
  y: 100 - percentAlong(axes.y, y),
})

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
        {y.ticks.map((tick) => (
          <line key={tick} class="grid" x1="0" x2="100%" y1={yOf(y, tick)} y2={yOf(y, tick)} />
        ))}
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
