import type { TextSpan } from '../edits.js'
import { remembered } from '../remembered.js'
import { withoutEscapes } from './quoted-text.js'
import { looksRandom } from './secret-names.js'

// Where the value after a name ends. Where syntaxes disagree, the longest is blanked, and the others are `readings`.

export interface Secret extends TextSpan {
  /** What a reader may take the value to be, apart from the span's own text. An answer could repeat any of them. */
  readings?: string[]
  /** The edition of the rules that first finds it, if not the first. */
  edition?: number
}

const ENDS_VALUE = String.raw`(?=$|[\s,;&|)\]}>/]|\.(?:\s|$|\w+\()|\\[nr])`
const quotedBy = (quote: string, inside: string, most: number) =>
  new RegExp(`(?<quote>${quote})(?<inside>(?:${inside}){0,${most}}?)\\k<quote>${ENDS_VALUE}`, 'y')

const ANY_QUOTE = '["\'`]'
/** Room for a private key. */
const LONGEST = 16_384
const LONGEST_TYPED = 256

/** In the order in which they are tried. YAML, TOML and shells disagree on whether a backslash escapes a quote. */
const QUOTED = [
  quotedBy(`"""|'''`, '[^]', LONGEST),
  quotedBy("'", String.raw`''|'\\''|'"'"'|[^'\n]`, LONGEST_TYPED),
  quotedBy(ANY_QUOTE, String.raw`\\.|\k<quote>\k<quote>|(?!\k<quote>)[^\\\n]`, LONGEST),
  quotedBy(ANY_QUOTE, '.', LONGEST_TYPED),
  quotedBy(ANY_QUOTE, String.raw`\\[^]|(?!\k<quote>)[^\\]`, LONGEST),
]

export function matchAt(pattern: RegExp, text: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at
  return pattern.exec(text)
}

export function quotedValue(text: string, at: number): Secret | undefined {
  for (const pattern of QUOTED) {
    const { quote, inside } = matchAt(pattern, text, at)?.groups ?? {}
    if (quote !== undefined && inside !== undefined) return valueInQuotes(at + quote.length, inside, quote)
  }
  return undefined
}

export function valueInQuotes(start: number, inside: string, quote: string): Secret {
  const readings = [
    withoutEscapes(inside),
    withoutBackslashes(inside),
    inside.replaceAll(quote + quote, quote),
    inside.replace(/'\\''|'"'"'/g, "'"),
    ...linesOf(inside),
  ]
  return { start, end: start + inside.length, readings }
}

const REST_OF_LINE = /[^\r\n]*/y
const BEFORE_COMMENT = /\s[#;].*/

/** A value that has a line to itself, as in `.env`, INI and YAML. */
export function valueToLineEnd(text: string, at: number): Secret {
  const line = (matchAt(REST_OF_LINE, text, at)?.[0] ?? '').trimEnd()
  const [firstWord = ''] = line.split(/\s/, 1)
  const [firstField = ''] = line.split(/;(?=[\w ]+=|$)/, 1)
  const readings = [line.replace(BEFORE_COMMENT, '').trimEnd(), firstField, withoutPunctuation(line)]
  // The first word of a phrase is no secret by itself, but that of `PASSWORD=x9! npm start` is.
  if (!/^[a-z]{1,7}$/i.test(firstWord)) readings.push(firstWord)
  return { start: at, end: at + line.length, readings }
}

const SHELL_WORD = /(?:\\[^\n]|\S){0,16384}/y

export function valueToSpace(text: string, at: number): Secret {
  const word = matchAt(SHELL_WORD, text, at)?.[0] ?? ''
  // The last is for Python, which prints a file as 'A=1\nB=2'.
  const readings = [withoutPunctuation(word), withoutBackslashes(word), word.replace(/\\n.*/, '')]
  return { start: at, end: at + word.length, readings }
}

/** ODBC puts a value in braces, and doubles a closing one inside it. */
const CONNECTION_FIELD = /\{((?:\}\}|[^}\n]){0,1024})\}(?=;|$|\s)|[^\n]{0,1024}?(?=;[\w ]+=|;?(?:\r?\n|$))/y

/** A value of `Server=db;Password=a b;Port=1`. */
export function valueToSemicolon(text: string, at: number): Secret {
  const word = valueToSpace(text, at)
  const [field, inBraces = ''] = matchAt(CONNECTION_FIELD, text, at) ?? []
  if (field === undefined) return word
  const [beforeSemicolon = ''] = field.split(';', 1)
  const [firstWord = ''] = field.split(/\s/, 1)
  const readings = [inBraces.replaceAll('}}', '}'), beforeSemicolon, withoutPunctuation(firstWord)]
  return { start: at, end: at + field.length, readings }
}

const FLOW_ITEM = /[^\n]{0,1024}?(?=, |,?\s*[}\]](?:[\s,}\]]|$)|,["']|,?\r?\n|$)/y

/** A bare value of `{ user: app, password: a b }`. */
export function valueToComma(text: string, at: number): Secret {
  const item = matchAt(FLOW_ITEM, text, at)?.[0]
  return item ? { start: at, end: at + item.length } : valueToSpace(text, at)
}

const NEXT_LINE = /\r?\n([ \t]*)([^\r\n]*)/y

/** The lines after this one that are indented by more than `indent`: a block, or the rest of a long YAML value. */
export function indentedLines(text: string, at: number, indent: number): TextSpan[] {
  const lines: TextSpan[] = []
  let end = at + (matchAt(REST_OF_LINE, text, at)?.[0].length ?? 0)
  for (let line = matchAt(NEXT_LINE, text, end); line; line = matchAt(NEXT_LINE, text, end)) {
    const [whole, spaces = '', content = ''] = line
    end += whole.length
    if (content === '') continue
    if (spaces.length <= indent) break
    lines.push({ start: end - content.length, end })
  }
  return lines
}

const WRAPPED = /^["'`“‘«*_]{1,3}(?<inside>.{4,}?)["'`”’»*_]{1,3}[.,]?$/
const TOKEN = /[\w+][\w+/~%-]*(?:\.[\w+/~%-]+)*(?:={1,2}(?![\w"']))?/g
/** A longer one is a document that `redact` chose, or a private key. */
const LONGEST_WITH_PARTS = 4096

/** A value is blanked with all that may belong to it. An answer may use what is in its quotes, a token in it, or what it encodes. */
export const partsOf = remembered((value): readonly string[] => {
  if (value.length > LONGEST_WITH_PARTS) return []
  const tokens = (value.match(TOKEN) ?? []).filter(looksRandom)
  const decoded = Buffer.from(value, 'base64').toString('latin1').trimEnd()
  const encoded = /^[a-z\d+/]+=*$/i.test(value) && /^[ -~]{6,}$/.test(decoded) ? [decoded] : []
  return [WRAPPED.exec(value)?.groups?.inside ?? value, ...tokens, ...encoded].filter((part) => part !== value)
})

const linesOf = (text: string): string[] => text.split(/\r?\n/).map((line) => line.trim())

export const withoutBackslashes = (text: string): string => text.replace(/\\(.)/g, '$1')

/** What a sentence, a list or a quotation may have put after a value. */
export const withoutPunctuation = (text: string): string => text.replace(/["'`)\]}]{0,3}[.,;!?]?$/, '')
