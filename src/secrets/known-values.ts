import { LIMITS } from '../basics/limits.js'
import { integer } from '../basics/numbers.js'
import { spansOf, type TextSpan } from './edits.js'
import { anyOf, anyWord, asInJson } from './patterns.js'

/** How a text may spell a value. A tool's arguments are JSON, and may hold JSON again. */
export const SPELLINGS: Record<string, (value: string) => string> = {
  '': (value) => value,
  ' as JSON': asInJson,
  ' as nested JSON': (value) => asInJson(asInJson(value)),
  ' as ASCII JSON': (value) =>
    asInJson(value).replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`),
  ' as in a URL': (value) => encodeURIComponent(value.toWellFormed()),
}

/** Below this a value is looked for as a whole word, since it may be a part of many. */
const SHORT = 8
/** V8 refuses a pattern with a much longer word. */
const LONGEST = 8192

/** A set of values to look for in texts, in all their spellings. */
export class KnownValues {
  private readonly values = new Set<string>()
  private readonly bySpelled = new Map<string, { value: string; spelling: string }>()
  private pattern: RegExp | undefined

  get size(): number {
    return this.values.size
  }

  add(value: string): void {
    if (this.values.has(value) || value.length > LONGEST) return
    if (this.values.size === LIMITS.secrets) {
      throw new Error(`the call holds more than the limit of ${integer(LIMITS.secrets)} secrets`)
    }
    this.values.add(value)
    for (const [spelling, spell] of Object.entries(SPELLINGS)) {
      const spelled = spell(value)
      if (!this.bySpelled.has(spelled)) this.bySpelled.set(spelled, { value, spelling })
    }
    this.pattern = undefined
  }

  /** The value that a found text spells, and the name of its spelling. */
  read(spelled: string): { value: string; spelling: string } {
    return this.bySpelled.get(spelled) ?? { value: spelled, spelling: '' }
  }

  spansIn(text: string): TextSpan[] {
    if (this.size === 0) return []
    this.pattern ??= patternFor([...this.bySpelled.keys()])
    return spansOf(this.pattern, text)
  }
}

function patternFor(texts: string[]): RegExp {
  const long = texts.filter(({ length }) => length >= SHORT && length <= 3 * LONGEST)
  const short = texts.filter(({ length }) => length < SHORT)
  return new RegExp(short.length > 0 ? `${anyOf(long)}|${anyWord(short)}` : anyOf(long), 'g')
}
