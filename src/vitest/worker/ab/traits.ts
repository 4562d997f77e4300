import { digest } from '../../../basics/hash.js'

const MOST_DEPTH = 4
const MOST_TRAITS = 200
/** Any other text may be a prompt, and is only compared. */
const MAY_NAME_A_MODEL = /^\S{1,200}$/

/** Each side's values by their paths, from which `plan` tells its model, and which other side is most like it. */
export const traitsOfSides = (sides: object): Record<string, Record<string, string>> =>
  Object.fromEntries(Object.entries(sides).map(([name, side]) => [name, traitsOf(side)]))

function traitsOf(side: unknown): Record<string, string> {
  const traits: [path: string, value: string][] = []
  const queue: [path: string, value: unknown, depth: number][] = [['', side, 0]]
  for (const [path, value, depth] of queue) {
    if (typeof value !== 'object' || value === null) {
      const text = typeof value === 'function' ? Function.prototype.toString.call(value) : String(value)
      traits.push([path, MAY_NAME_A_MODEL.test(text) ? text : digest(text)])
    } else if (depth < MOST_DEPTH) {
      // A getter may throw, or have effects.
      for (const [key, property] of Object.entries(Object.getOwnPropertyDescriptors(value))) {
        if ('value' in property && queue.length < MOST_TRAITS) queue.push([`${path}.${key}`, property.value, depth + 1])
      }
    }
  }
  return Object.fromEntries(traits)
}
