import { unescape as decodeUrl } from 'node:querystring'
import type { PatternSearch } from './quoted-text.js'
import { isVariable, looksRandom, secrecyOf } from './secret-names.js'
import {
  matchAt,
  quotedValue,
  type Secret,
  valueToLineEnd,
  valueToSpace,
  withoutBackslashes,
  withoutPunctuation,
} from './values.js'

// Finds the values that a form's field, a statement, an address or a sentence shows to be secret, with no plain `name=`.

type Reader = (text: string, at: number) => Secret | undefined

export const NAME = '(?:pass(?:word|phrase|code|wd)|secret|(?:api|access|auth)[ _-]?(?:key|token))'
export const IN_NAME = ['passw', 'passp', 'passc', 'secret', 'api', 'access', 'auth']

/** Playwright's. A field with a placeholder has its value two lines down. */
const IN_SNAPSHOT =
  /textbox "(?<name>[^"\n]{1,80})"(?: \[[^\]\n]{1,40}\]){0,6}'?:(?:\s{1,200}- \/placeholder: .{0,200}\n\s{1,200}- text:)? /g
const TYPES_INTO = String.raw`[^\n()]{0,60}\)\s{0,80}\.(?:fill|type|press_?sequentially|send_?keys|setValue)\(|(?<==["']?\w{1,20})["']?\]["'], `

/** Such as `sha256`, `64-bit`, a path, an address, a call, a tag or a template. */
const TERM =
  /^(?:(?:sha|md|base|utf|argon|pbkdf|aes|oauth|rfc|v)-?\d|scram-|\d+-[a-z]+$|[<[{./#&\\-])|[\s(]|<\/|\$\{|:\/\//i

export const couldBePassword = (word: string): boolean => word.length >= 6 && /\d/.test(word) && /[a-z]/i.test(word)

function unlikeWord(text: string, at: number): Secret | undefined {
  const value = quotedValue(text, at) ?? valueToSpace(text, at)
  const word = withoutPunctuation(text.slice(value.start, value.end))
  return couldBePassword(word) && !TERM.test(word) ? value : undefined
}

const matching =
  (pattern: RegExp, isSecret: (value: string) => boolean = Boolean): Reader =>
  (text, at) => {
    const value = matchAt(pattern, text, at)?.[0] ?? ''
    return isSecret(value)
      ? { start: at, end: at + value.length, readings: [decodeUrl(value), withoutBackslashes(value)] }
      : undefined
  }

/** What stands before a value, and how to read the value. A group `name` must be a secret's name. */
const LABELS: [label: RegExp, read: Reader, clues?: string[]][] = [
  [IN_SNAPSHOT, (text, at) => quotedValue(text, at) ?? valueToLineEnd(text, at), ['box "']],
  [new RegExp(`${NAME}(?:${TYPES_INTO}|["'][^<>\\n]{0,200}? value=)`, 'gi'), quotedValue, IN_NAME],
  [
    /identified (?:with \w{1,40} )?by (?=['"])|(?:with|and) (?:the )?password (?=["`])/gi,
    quotedValue,
    ['by "', "by '", 'word '],
  ],
  [new RegExp(String.raw`${NAME} (?:(?:(?:for|of) \S{1,60} )?(?:to |is |was ))?`, 'gi'), unlikeWord, IN_NAME],
  [/IDENTIFIED BY /g, unlikeWord],
  [/\$\{(?<name>\w{1,80}):?[-=]/g, matching(/(?!\$)(?:\\.|[^\\}\n]){1,256}(?=\})/y)],
  // Oracle's and Go's logins have no `://`.
  [/(?:jdbc:oracle:\w{1,8}:|sqlplus )\w{1,80}\//g, matching(/\S{1,200}(?=@)/y), ['jdbc', 'qlplus']],
  [
    /:(?<=(?:^|[\s="'`(])[\w.-]{1,80}:)(?=\S{1,200}@(?:tcp|unix)\()/g,
    matching(/\S{1,200}(?=@(?:tcp|unix)\()/y),
    ['@tcp', '@unix'],
  ],
  [/https?:\/\//g, matching(/[\w.~%-]{12,200}(?=(?::|:x-oauth-basic)?@)/y, looksRandom)],
]

export function secretsAfterLabels(text: string, search: PatternSearch): Secret[] {
  return LABELS.flatMap(([label, read, clues]) => {
    let taken = 0
    return search(label, clues).flatMap(({ 0: whole, index, groups: { name } = {} }) => {
      if (index < taken || (name && secrecyOf(name) !== 'certain' && !isVariable(name))) return []
      const value = read(text, index + whole.length)
      taken = value?.end ?? taken
      return value ?? []
    })
  })
}

/** After a bare `password:`, a line such as `port=5432` is the next setting. */
const ABOVE_VALUE = new RegExp(
  String.raw`${NAME}(?: (?:for|of)(?: \S{1,60}){1,4}?)?(?<verb> is| was)?:[ \t]{0,80}\r?\n\s{0,80}(?:\x60{3}\w{0,20}\r?\n)?(?=(?<line>\S{6,200})[ \t]{0,80}(?:\r?\n|$))`,
  'gi',
)

/** Values that have the line below their label to themselves. */
export function secretsBelowLabels(text: string, search: PatternSearch): Secret[] {
  return search(ABOVE_VALUE, IN_NAME).flatMap(({ 0: label, index, groups: { verb, line = '' } = {} }) =>
    !verb && /:|^[\w.-]+=(?!=*$)/.test(line) ? [] : (unlikeWord(text, index + label.length) ?? []),
  )
}
