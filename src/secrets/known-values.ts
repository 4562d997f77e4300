import { LIMITS } from '../basics/limits.js'
import { integer } from '../basics/numbers.js'
import type { TextSpan } from './edits.js'
import { asInJson } from './patterns.js'
import { TextIndex } from './text-index.js'

/** How a text may spell a value. A tool's arguments are JSON, and may hold JSON again. */
export const SPELLINGS: Record<string, (value: string) => string> = {
  '': (value) => value,
  ' as JSON': asInJson,
  ' as nested JSON': (value) => asInJson(asInJson(value)),
  ' as ASCII JSON': (value) =>
    asInJson(value).replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`),
  ' as in a URL': (value) => encodeURIComponent(value.toWellFormed()),
}

/** Every spelling of such a value is the value itself. */
const PLAIN = /^[\w.~-]*$/
/** A longer value is a document, and is blanked only where it was found. */
const LONGEST = 8192

/** A set of values to look for in texts, in all their spellings. */
export class KnownValues {
  private readonly values = new Set<string>()
  private readonly bySpelled = new Map<string, { value: string; spelling: string }>()
  private readonly index = new TextIndex()

  get size(): number {
    return this.values.size
  }

  add(value: string): void {
    if (this.values.has(value) || value.length > LONGEST) return
    if (this.values.size === LIMITS.secrets) {
      throw new Error(`the call holds more than the limit of ${integer(LIMITS.secrets)} secrets`)
    }
    this.values.add(value)
    if (PLAIN.test(value)) this.addSpelled(value, value, '')
    else for (const [spelling, spell] of Object.entries(SPELLINGS)) this.addSpelled(spell(value), value, spelling)
  }

  /** The value that a found text spells, and the name of its spelling. */
  read(spelled: string): { value: string; spelling: string } {
    return this.bySpelled.get(spelled) ?? { value: spelled, spelling: '' }
  }

  spansIn(text: string): TextSpan[] {
    return this.index.spansIn(text)
  }

  private addSpelled(spelled: string, value: string, spelling: string): void {
    if (this.bySpelled.has(spelled)) return
    this.bySpelled.set(spelled, { value, spelling })
    if (spelled.length <= 3 * LONGEST) this.index.add(spelled)
  }
}
