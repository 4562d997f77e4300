// Each call of a conversation repeats the one before it. Written out in full, its prompts would grow with the square
// of its length, so a list is written as what it takes from an earlier one.

/** An item, or a run of the base list's items. */
type Step = number | [from: number, count: number]

export interface ListDelta {
  /** The number of the list that the runs are taken from. */
  base?: number
  steps: Step[]
}

interface List {
  number: number
  items: readonly number[]
}

const MOST_CONVERSATIONS = 32

/** Encodes the lists of one session, in which several conversations may take turns. */
export class ListEncoder {
  private readonly latest: List[] = []

  encode(number: number, items: readonly number[]): ListDelta {
    const continued = this.latest.findLastIndex((list) => endsWithin(list.items, items))
    const base = continued < 0 ? this.latest.at(-1) : this.latest.splice(continued, 1)[0]
    if (this.latest.push({ number, items }) > MOST_CONVERSATIONS) this.latest.shift()
    return base ? { base: base.number, steps: stepsFrom(base.items, items) } : { steps: [...items] }
  }
}

/** Whether the last two items of `earlier` are in `later`. One alone may be a "continue" that all conversations use. */
const endsWithin = (earlier: readonly number[], later: readonly number[]): boolean =>
  earlier.slice(-2).every((item) => later.includes(item))

function stepsFrom(base: readonly number[], items: readonly number[]): Step[] {
  const steps: Step[] = []
  let places: Map<number, number> | undefined
  for (let at = 0; at < items.length; ) {
    const item = items[at] ?? 0
    let from: number | undefined = at
    if (base[at] !== item) {
      // Reversed, so that an item that recurs keeps its first place.
      places ??= new Map(base.map((each, place) => [each, place] as const).reverse())
      from = places.get(item)
    }
    if (from === undefined) {
      steps.push(item)
      at++
      continue
    }
    let count = 1
    while (at + count < items.length && base[from + count] === items[at + count]) count++
    steps.push([from, count])
    at += count
  }
  return steps
}

/** Rebuilds a list from its steps, its base, and the table that its numbers point into. */
export function decodeList<T>(steps: readonly Step[], base: readonly T[], table: readonly T[]): T[] {
  const list: T[] = []
  for (const step of steps) {
    const [source, from, count] = typeof step === 'number' ? [table, step, 1] : [base, step[0], step[1]]
    if (from + count > source.length) throw new RangeError('a list refers to an item that is missing')
    for (let at = from; at < from + count; at++) list.push(source[at] as T)
  }
  return list
}
