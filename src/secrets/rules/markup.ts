import { applyEdits, editsAt, positionsBefore } from '../edits.js'
import { FIFTH_EDITION } from './editions.js'
import type { PatternSearch } from './quoted-text.js'
import type { Secret } from './values.js'

// Colours, emphasis, HTML and drawn boxes come between a name and its value, so a text is also read without them.

const tag = (names: string): string => `<(?:${names})(?: [^<>]{0,400})?>`
const GAP = String.raw`\s{0,80}`

/** Each with what it reads as. Tables become Markdown's. */
const PLAIN: [markup: string, plain: string][] = [
  [String.raw`\x1b\[[\d;]{0,40}[mK]|\*\*(?<![/*]\*\*)(?![*/])|${tag('/?(?:b|i|em|strong|code|span|label)')}`, ''],
  [`${tag('/?(?:table|thead|tbody)|t[dh]|/tr')}${GAP}`, ''],
  [`</th>${GAP}</tr>${GAP}`, ' |\n|-|'],
  [`</t[dh]>${GAP}|</dt>${GAP}${tag('dd')}`, ' | '],
  [tag('tr') + GAP, '\n| '],
  [tag('/?(?:p|div|li|dd|dt)|br/?'), '\n'],
  ['[─-╿]{4,}', '|-|'],
  ['[│┃║]', '|'],
]
const MARKUP = new RegExp(PLAIN.map(([markup]) => `(${markup})`).join('|'), 'g')

export function secretsUnderMarkup(
  text: string,
  search: PatternSearch,
  secretsIn: (plain: string) => Secret[],
): Secret[] {
  const edits = editsAt(search(MARKUP), (match) => PLAIN.find((_, at) => match[at + 1])?.[1] ?? '')
  if (edits.length === 0) return []
  const plain = applyEdits(text, edits)
  const secrets = secretsIn(plain).filter(({ start, end }) => start < end)
  if (secrets.length === 0) return []

  const positions = positionsBefore(edits, text.length)
  return secrets.map(({ start, end, readings = [], edition = 0 }) => ({
    start: positions[start] ?? 0,
    end: (positions[end - 1] ?? 0) + 1,
    readings: [plain.slice(start, end), ...readings],
    edition: Math.max(edition, FIFTH_EDITION),
  }))
}
