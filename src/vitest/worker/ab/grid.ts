import { rules } from '../../../basics/fields.js'
import { LIMITS } from '../../../basics/limits.js'
import { show } from '../../../basics/nearest.js'
import { integer } from '../../../basics/numbers.js'
import type { Experiment } from '../../../domain/schema.js'

/** A list of values that name themselves, or an object of names and values. */
type Factor = readonly (string | number | boolean)[] | (object & { [Symbol.iterator]?: never })

type LevelOf<F> = F extends readonly (infer Value)[] ? Value : F[keyof F]

export type GridSides<Factors> = Record<string, { -readonly [Name in keyof Factors]: LevelOf<Factors[Name]> }>

interface Choice {
  factor: string
  level: string
  value: unknown
}

/** Kept by a side's value, so that a grid can be filtered, renamed or spread among other sides. */
const levelsOfSides = new WeakMap<object, Record<string, string>>()

export function grid<const Factors extends Record<string, Factor>>(factors: Factors): GridSides<Factors> {
  if (!rules.object.accepts(factors) || Object.keys(factors).length === 0) {
    throw new TypeError(`ab.grid: expected an object with at least one factor, got ${show(factors)}`)
  }
  const choices = Object.entries(factors).map(([factor, levels]) => choicesOf(factor, levels))
  const size = choices.reduce((product, { length }) => product * length, 1)
  if (size > LIMITS.sides) {
    throw new TypeError(`ab.grid: ${integer(size)} sides are more than the limit of ${LIMITS.sides}. Split the test`)
  }

  let combinations: Choice[][] = [[]]
  for (const options of choices) {
    combinations = combinations.flatMap((chosen) => options.map((option) => [...chosen, option]))
  }
  const sides = new Map<string, object>()
  for (const chosen of combinations) {
    const name = chosen.map(({ factor, level }) => `${factor}=${level}`).join(', ')
    if (sides.has(name)) throw new TypeError(`ab.grid: two sides are called ${show(name)}. List each value once`)
    const side = Object.fromEntries(chosen.map(({ factor, value }) => [factor, value]))
    levelsOfSides.set(side, Object.fromEntries(chosen.map(({ factor, level }) => [factor, level])))
    sides.set(name, side)
  }
  return Object.fromEntries(sides) as GridSides<Factors>
}

function choicesOf(factor: string, levels: unknown): Choice[] {
  const place = `ab.grid: the factor ${show(factor)}`
  if (typeof levels !== 'object' || levels === null || Object.keys(levels).length === 0) {
    throw new TypeError(`${place} needs a list or a plain object with at least one entry, got ${show(levels)}`)
  }
  if (!Array.isArray(levels)) return Object.entries(levels).map(([level, value]) => ({ factor, level, value }))
  return Array.from(levels, (value, at) => {
    if (['string', 'number', 'boolean'].includes(typeof value)) return { factor, level: String(value), value }
    throw new TypeError(
      `${place} has ${show(value)} at [${at}], which cannot name a side. Use an object of names and values`,
    )
  })
}

/**
 * The levels of those sides that came from a grid.
 * @internal
 */
export function factorsOf(sides: Record<string, unknown>): Experiment['factors'] {
  const known = Object.entries(sides).flatMap(([name, value]) => {
    const levels = levelsOfSides.get(value as object)
    return levels ? [[name, levels] as const] : []
  })
  return known.length > 0 ? Object.fromEntries(known) : undefined
}
