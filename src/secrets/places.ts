import { LIMITS } from '../basics/limits.js'
import type { PathOrPattern } from '../domain/options.js'
import type { TextSpan } from './edits.js'

/** The keys and indexes that lead to a value in a JSON body. */
export type Place = readonly string[]

/** What an option such as `redact` or `replayIgnore` selects: places in a body, and patterns in its text. */
export class Selection {
  readonly patterns: RegExp[]
  private readonly paths: string[][]

  constructor(entries: readonly PathOrPattern[] = []) {
    this.paths = entries.filter((entry) => typeof entry === 'string').map((path) => path.split('.'))
    this.patterns = entries
      .filter((entry) => typeof entry !== 'string')
      .map(({ source, flags }) => new RegExp(source, `${flags.replace(/[gy]/g, '')}g`))
  }

  spansIn(text: string): TextSpan[] {
    return this.patterns.flatMap((pattern) =>
      Array.from(text.matchAll(pattern), (match) => ({ start: match.index, end: match.index + match[0].length })),
    )
  }

  has(place: Place): boolean {
    return this.paths.some((path) => path.length === place.length && agree(path, place))
  }

  /** Whether the place is selected, or lies inside one that is. */
  covers(place: Place): boolean {
    return this.paths.some((path) => path.length <= place.length && agree(path, place))
  }

  hasInside(place: Place): boolean {
    return this.paths.some((path) => path.length > place.length && agree(path, place))
  }
}

const agree = (path: Place, place: Place): boolean =>
  path.every((key, depth) => key === '*' || depth >= place.length || key === place[depth])

/**
 * A JSON value in which `change` has replaced every string, number, boolean and `null`. Parts that stay the same are
 * shared with the given value. `place` is one list that changes as the walk goes on, so copy it to keep it.
 */
export function mapLeaves(value: unknown, change: (leaf: unknown, place: Place, holder?: object) => unknown): unknown {
  const place: string[] = []
  const walk = (item: unknown, holder?: object): unknown => {
    if (typeof item !== 'object' || item === null) return change(item, place, holder)
    checkDepth(place.length)
    const fields = item as Record<string, unknown>
    let copy: Record<string, unknown> | undefined
    for (const key of Object.keys(fields)) {
      place.push(key)
      const changed = walk(fields[key], item)
      place.pop()
      if (changed === fields[key]) continue
      copy ??= (Array.isArray(item) ? [...item] : { ...item }) as Record<string, unknown>
      copy[key] = changed
    }
    return copy ?? item
  }
  return walk(value)
}

/** A key of any other form is data, as in `{ "ann@shop.example": 3 }`. */
const FIELD_NAME = /^(?:[a-z_-]+|[a-z_$][\w$-]{0,29})$/i

/** A JSON value in which `change` has replaced every key that is data. Keys that become equal are numbered. */
export function mapDataKeys(value: unknown, change: (key: string) => string, depth = 0): unknown {
  if (typeof value !== 'object' || value === null) return value
  checkDepth(depth)
  if (Array.isArray(value)) {
    const items = value.map((item) => mapDataKeys(item, change, depth + 1))
    return items.some((item, at) => item !== value[at]) ? items : value
  }
  const uses = new Map<string, number>()
  let isChanged = false
  const entries = Object.entries(value).map(([key, field]) => {
    const [name, changed] = [FIELD_NAME.test(key) ? key : change(key), mapDataKeys(field, change, depth + 1)]
    const use = (uses.get(name) ?? 0) + 1
    uses.set(name, use)
    isChanged ||= name !== key || changed !== field
    return [use === 1 ? name : `${name} ${use}`, changed]
  })
  return isChanged ? Object.fromEntries(entries) : value
}

export function checkDepth(depth: number): void {
  if (depth === LIMITS.recordedDepth) throw new Error(`the call's JSON is nested deeper than the limit of ${depth}`)
}

export function forEachLeaf(value: unknown, visit: (leaf: unknown, place: Place) => void): void {
  mapLeaves(value, (leaf, place) => {
    visit(leaf, place)
    return leaf
  })
}
