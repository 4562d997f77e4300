import { unescape as decodeUrl } from 'node:querystring'
import { matchesOf, spansOf, type TextSpan } from '../edits.js'
import { looksGenerated } from '../old-rules/names.js'
import { secretsInAlignedColumns } from './aligned-columns.js'
import { secretsInCookies } from './cookies.js'
import { FIFTH_EDITION, FOURTH_EDITION, SECOND_EDITION, SIXTH_EDITION } from './editions.js'
import { secretsAfterLabels, secretsBelowLabels } from './labels.js'
import { secretsInListedRows } from './listed-rows.js'
import { secretsUnderMarkup } from './markup.js'
import { cookiesByName, typedSecrets } from './object-fields.js'
import { positionsIn, quotedParts, searchOutside, withoutEscapes } from './quoted-text.js'
import { isVariable, namesPassword, SCHEME, secrecyOf } from './secret-names.js'
import { isOrdinaryWord, isReference, startsWithCode } from './source-code.js'
import { secretsInTables } from './tables.js'
import {
  indentedLines,
  matchAt,
  quotedValue,
  type Secret,
  valueToComma,
  valueToLineEnd,
  valueToSemicolon,
  valueToSpace,
} from './values.js'

// Finds the values that follow a secret's name in `.env`, YAML, JSON, TOML, INI, XML, a URL or a command line.

const MAY_HOLD_ONE =
  /key|token|secret|pass|pw|auth|cookie|credential|salt|dsn|connection|_pat\b|@|sess|sid\b|domain|httponly|E\t\d|identified| -[abpu]| --user|:(?:\d{4}|\*):/i
const KEYWORD = /key|token|secret|pass|pw|auth|cookie|credential|salt|dsn|connection|_pat/gi
const REACH = 80
const NAME = new RegExp(
  String.raw`(?<![\w.-])(?:(?:api|access|auth|secret|private) (?=key|token)|[\w.-]{0,${REACH}}?)(?:${KEYWORD.source})[\w.-]{0,${REACH}}`,
  'gi',
)
/** As `grep --color` prints them around a name. */
const COLOURS = String.raw`(?:\x1b\[[\d;]{0,12}[mK]){0,4}`
const SIGN = new RegExp(
  String.raw`${COLOURS}["'\x60*]{0,2}\]?(?:: ?[a-zA-Z]{3,6} = |[ \t]{0,80}(?::=|=>(?= )|[:=：])${COLOURS}[ \t]{0,80})${COLOURS}`,
  'y',
)
/** What may stand before a name that opens its line: indentation, a line number, and the mark of a list or a diff. */
const LINE_START =
  /(?:^|\n)\uFEFF?(?:[\w./-]*:\d+:|[\w./-]*\.\w+:| *\d+[\t→:|])?([ \t#;>+*-]*)(?:export |set |ENV )?["']?$/
const LONGEST_LINE_START = 160
const DEEPEST_QUOTING = 8

/** The ways to give a name its value without a sign. */
const AFTER_FLAG = /["']?(?:,\s*|[ \t]+(?:\\\r?\n\s*)?)(?!--?[a-z][a-z-]*(?:[\s="']|$))/y
const VALUE_FIELD = /["']?,?\s+["']?value["']?\s*[:=] *|["'],["']value["']:/iy
const XML_CONTENT = />(?<value>[^\n]{1,1024}?)<\//y
/** A sentence, a table's next cell, SQL's `PASSWORD '…'`, `define('PASSWORD', '…')`, `setPassword('…')` or `KEY ?? '…'`. */
const IN_PASSING = / is:? |[*`]{0,2} +\| +| (?=')|(?:["'], ?|\(|(?:["'][)\]])? (?:\?\?|\|\||or) )(?=["'])/y
/** A Dockerfile, a shell, C and `.netrc` put only a space between a name and its value. */
const BEFORE_BARE_NAME = /(?:ENV |set |#define |login \S+\s+)$/
const FIELD_NAME = /^`?[a-z]{2,}(?:[_A-Z][a-z]{2,})+`?$|^\|$/
const SPACES = /[ \t]+/y

/** Programs whose flag for a password is one letter. */
const SHORT_FLAG =
  /\b(?<program>(?:mysql\w*|mariadb)\b.{0,200}? -p(?=\S)|(?:sshpass|docker login|mongo\w*)\b.{0,200}? -p ?|redis-cli\b.{0,200}? -a |curl\b.{0,400}? (?:-u ?|--user[ =])(?:["']?[^\s:]{0,100}:))/g
/** The password runs to the last `@`, since people seldom escape it. A port and a path are no password. */
const IN_URL = /(?:(?<!https?):\/\/[^\s/:@]{0,100}:|:\/\/[^\s/:@]{0,100}:(?!\d+[/?#]))(?<value>\S{1,200})@(?=[\w[])/g

export function namedValuesIn(text: string, depth = 0): Secret[] {
  if (!MAY_HOLD_ONE.test(text)) return []
  const quoted = depth < DEEPEST_QUOTING ? quotedParts(text) : []
  // A lone quote, as in a password, must not hide the markup in the rest of its line.
  const strings = quoted.filter(({ start, end }) => text[end] === '"' || text.slice(start, end).includes('\\n'))
  return [
    ...quoted.flatMap(({ start, end }) => valuesInQuotes(text.slice(start, end), start, depth)),
    ...valuesOutside(quoted, text),
    ...secretsUnderMarkup(text, searchOutside(strings, text), (plain) => valuesOutside(quotedParts(plain), plain)),
  ]
}

function valuesOutside(quoted: readonly TextSpan[], text: string): Secret[] {
  const found: Secret[] = []
  let part = 0
  let taken = 0
  const names = namesIn(text)
  const starts = [...names, ...matchesOf(SHORT_FLAG, text), ...matchesOf(IN_URL, text)]
  for (const match of starts.sort((a, b) => a.index - b.index)) {
    const end = match.index + match[0].length
    while ((quoted[part]?.end ?? Infinity) <= end) part++
    const isQuoted = (quoted[part]?.start ?? Infinity) <= match.index
    if (isQuoted || end <= taken) continue
    const values = valuesAt(text, match).filter((value) => !isReference(text.slice(value.start, value.end)))
    for (const value of values) {
      found.push(isOfSecondEdition(text, match, value) ? { ...value, edition: SECOND_EDITION } : value)
    }
    taken = values.at(-1)?.end ?? taken
  }
  const search = searchOutside(quoted, text)
  const ofEdition = (edition: number, ...values: Secret[][]) =>
    values.flat().flatMap((value) => (isReference(text.slice(value.start, value.end)) ? [] : { ...value, edition }))
  return found.concat(
    secretsInTables(text, names),
    secretsInAlignedColumns(text, names),
    passwordsInPgpass(text),
    ofEdition(
      FIFTH_EDITION,
      secretsInCookies(search),
      secretsAfterLabels(text, search),
      secretsInListedRows(text, search),
    ),
    ofEdition(SIXTH_EDITION, typedSecrets(search), secretsBelowLabels(text, search), cookiesByName(search)),
  )
}

/** `NAME` is slow to rule a word out, so it starts a little before the next keyword. */
function namesIn(text: string): RegExpExecArray[] {
  const names: RegExpExecArray[] = []
  for (let at = 0; ; at = NAME.lastIndex) {
    const keyword = matchAt(KEYWORD, text, at)
    const name = keyword && matchAt(NAME, text, Math.max(at, keyword.index - REACH))
    if (!name) return names
    names.push(name)
  }
}

/** Its lines are `host:port:database:user:password`. Only PostgreSQL's usual ports tell one from other text with colons. */
const PGPASS = /:(?:543\d|6432|6543|\*):(?<=(?:^|[\s→])[\w.*/-]+:[\d*]+:)[\w.*-]+:[\w.*@-]+:(?<value>.+)/g

function passwordsInPgpass(text: string): Secret[] {
  return spansOf(PGPASS, text).flatMap((span) => {
    const value = text.slice(span.start, span.end)
    return isReference(value) ? [] : { ...span, readings: [value.replace(/\\(.)/g, '$1')], edition: FOURTH_EDITION }
  })
}

/** A full-width colon, a call, a fallback, a scheme in small letters, `#define` and `.netrc` over several lines. */
const SECOND_EDITION_LINK = /：|^\(|\?\?|\|\|| or |(?:bearer|basic|token) $/
const SECOND_EDITION_BEFORE = /(?:#define |login \S+(?:\s{2,}|[^\S ]))$/

function isOfSecondEdition(text: string, { 0: name, index, groups }: RegExpExecArray, { start, end }: Secret): boolean {
  if (groups) return false
  const link = text.slice(index + name.length, start).slice(0, 16)
  // The first edition read `API key: …` as `key: …`, which needs a value that looks the part.
  if (name.includes(' ')) return !(/^\W*[:=]/.test(link) && mayBeToken(name)(text.slice(start, end)))
  return SECOND_EDITION_LINK.test(link) || SECOND_EDITION_BEFORE.test(text.slice(Math.max(0, index - 80), index))
}

function valuesInQuotes(inside: string, offset: number, depth: number): Secret[] {
  const plain = withoutEscapes(inside)
  const values = namedValuesIn(plain, depth + 1)
  if (values.length === 0) return values
  const positions = positionsIn(inside)
  return values.map(({ start, end, readings = [], edition }) => ({
    edition,
    start: offset + (positions[start] ?? 0),
    end: offset + (positions[end] ?? inside.length),
    readings: [plain.slice(start, end), ...readings],
  }))
}

function valuesAt(text: string, match: RegExpExecArray): Secret[] {
  const end = match.index + match[0].length
  const inUrl = match.groups?.value
  if (inUrl) return [{ start: end - 1 - inUrl.length, end: end - 1, readings: [decodeUrl(inUrl)] }]
  if (match.groups?.program) return [argumentAt(text, end)]

  const name = match[0]
  if (!secrecyOf(name) && !isVariable(name)) return []
  const before = text.slice(Math.max(0, match.index - LONGEST_LINE_START), match.index)
  const sign = matchAt(SIGN, text, end)?.[0]
  if (sign === undefined) return valuesWithoutSign(text, name, before, end)
  return valuesAfterSign(text, { name, before, sign, at: end + sign.length })
}

const argumentAt = (text: string, at: number): Secret => quotedValue(text, at) ?? valueToSpace(text, at)

function valuesWithoutSign(text: string, name: string, before: string, end: number): Secret[] {
  const after = (pattern: RegExp) => (matchAt(pattern, text, end) ? pattern.lastIndex : undefined)
  const isFlag = name.startsWith('-')
  if (secrecyOf(name) !== 'certain' && !isVariable(name) && name !== '--token') return []

  const field = after(VALUE_FIELD)
  if (field) return [quotedValue(text, field) ?? valueToLineEnd(text, field)]
  const content = before.endsWith('<') && matchAt(XML_CONTENT, text, end)?.groups?.value
  if (content) return [{ start: end + 1, end: end + 1 + content.length }]
  const argument = (isFlag && after(AFTER_FLAG)) || (BEFORE_BARE_NAME.test(before) && after(SPACES))
  if (argument) return [argumentAt(text, argument)]

  const said = after(IN_PASSING)
  if (!said) return []
  const value = argumentAt(text, said)
  // A list of fields, such as ['password', 'email'], has a word after the name too.
  const mayBeWord = value.start > said && (isVariable(name) || text[end] === ' ')
  const word = text.slice(value.start, value.end)
  return mayBeWord || !(isPlainWord(word) || FIELD_NAME.test(word)) ? [value] : []
}

interface NamedValue {
  name: string
  /** The text up to the name. */
  before: string
  sign: string
  /** Where the value starts. */
  at: number
}

function valuesAfterSign(text: string, assignment: NamedValue): Secret[] {
  const { name, before, at } = assignment
  // A URL's parameters end at `&`, and are found with the other shapes.
  if (/[?&]$/.test(before) && !before.endsWith('&&')) return []
  const isCertain = secrecyOf(name) === 'certain' || isVariable(name) || (/^pwd$/i.test(name) && /; ?$/.test(before))
  const values = text[at] === '[' && secrecyOf(name) === 'certain' ? quotedItems(text, at + 1) : []
  if (values.length === 0) values.push(...assignedValues(text, assignment))
  if (isCertain) return values
  return values.filter(({ start, end, readings = [] }) => [text.slice(start, end), ...readings].some(mayBeToken(name)))
}

/** A `token` can be a word and a `key` a path, so these need a value that looks the part. */
function mayBeToken(name: string): (value: string) => boolean {
  if (/token$/i.test(name)) return (value) => /^(?=.*\d)(?=.*[a-z])\S{8,}$|^[\w+/=-]{16,}$/i.test(value)
  return looksGenerated
}

const BETWEEN_ITEMS = /["']?\s*,?\s*/y

function quotedItems(text: string, at: number): Secret[] {
  const items: Secret[] = []
  let next = at + (matchAt(/\s*/y, text, at)?.[0].length ?? 0)
  for (let item = quotedValue(text, next); item; item = quotedValue(text, next)) {
    items.push(item)
    next = item.end + (matchAt(BETWEEN_ITEMS, text, item.end)?.[0].length ?? 0)
  }
  return text[next] === ']' ? items : []
}

function assignedValues(text: string, assignment: NamedValue): Secret[] {
  const { name, before, sign, at } = assignment
  const quoted = quotedValue(text, at)
  if (quoted) return [quoted]

  const indent = LINE_START.exec(before)?.[1]?.length
  const isSetting = sign === '=' && (isVariable(name) || name.startsWith('-') || /; ?$/.test(before))
  if (!isSetting && isCode(text, assignment)) return []
  if (indent !== undefined && !name.startsWith('-')) {
    return sign.includes(':') ? yamlValues(text, at, indent) : [valueToLineEnd(text, at)]
  }
  if (sign === '=' && /; ?$/.test(before)) return [valueToSemicolon(text, at)]
  if (sign.includes(':') && /\{[^}\n]*$/.test(before)) return [valueToComma(text, at)]

  const value = valueToSpace(text, at + (SCHEME.exec(text.slice(at, at + 10))?.[0].length ?? 0))
  const word = text.slice(value.start, value.end)
  const mayBeWord = sign === '=' || (namesPassword(name) && name.toLowerCase() !== 'secret')
  return isOrdinaryWord(word) || (isPlainWord(word) && !mayBeWord) ? [] : [value]
}

function isCode(text: string, { before, sign, at }: NamedValue): boolean {
  const [rest = ''] = text.slice(at, at + 200).split(/\r?\n/, 1)
  const isOperator = /^(?:==?|>) /.test(rest) || (sign === ':' && /^[:/]/.test(rest))
  const isDeclared = /\b(?:const|let|var|val|final|String) $/.test(before)
  return isOperator || isDeclared || startsWithCode(rest)
}

const BLOCK_MARK = /^[|>][+\d-]{0,2}$/
const FIELD = /^(?:- )?["']?[\w.-]+["']?:(?: |$)/

/** A YAML value can go on in the lines below, or start there. Fields below it have names of their own. */
function yamlValues(text: string, at: number, indent: number): Secret[] {
  const first = valueToLineEnd(text, at)
  const isBlock = BLOCK_MARK.test(text.slice(first.start, first.end))
  if (/^[[{(]$/.test(text.slice(first.start, first.end))) return []
  const below = indentedLines(text, at, indent)
  if (isBlock) return below
  if (below[0] && FIELD.test(text.slice(below[0].start, below[0].end))) return [first]
  const items = below.map(({ start }) => {
    const item = text.startsWith('- ', start) ? start + 2 : start
    return quotedValue(text, item) ?? valueToLineEnd(text, item)
  })
  return [first, ...items]
}

const isPlainWord = (value: string): boolean => /^[A-Z]?[a-z]{1,14}(?:[-'][a-z]{1,14})?[.,;:!?)]{0,2}$/.test(value)
