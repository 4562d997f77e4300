import { unescape as decodeUrl } from 'node:querystring'
import { matchesOf } from '../edits.js'
import type { PatternSearch } from './quoted-text.js'
import { looksRandom, secrecyOf, WORDS } from './secret-names.js'
import type { Secret } from './values.js'

// Finds the cookies that may let someone in. Those that hold a setting, as `theme=dark` does, stay.

const VALUE = String.raw`[\w%+/=.:|~!*#@-]{1,4096}`
const PAIRS = String.raw`(?:[\w.-]{1,80}=${VALUE}(?:; ?|(?!${VALUE})))+`
const LIST = new RegExp(String.raw`(?:cookies?["']?(?::| =) ?\[?|(?: -b|--cookie) )["']?(?<list>${PAIRS})`, 'gi')
const PAIR = new RegExp(String.raw`(?<name>[\w.-]+)=(?<value>${VALUE})`, 'g')
const IN_JAR = /\t(?:TRUE|FALSE)\t\d+\t(?<name>\S+)\t(?<value>\S+)/g
/** As browsers' drivers list cookies, with their fields in any order. */
const OBJECT = /\{[^{}]{1,8192}\}/g
const field = (name: string) => new RegExp(String.raw`\b${name}["']?: ?["'](?<value>${VALUE})(?=["'])`)
const [NAME_FIELD, VALUE_FIELD] = [field('name'), field('value')]

/** Names that tell a session's cookie wherever they stand. `session_id` and `sessionId` are ids of many other things. */
const SESSION = 'SESS(?:ION)?ID|_SessionId|(?<![a-zA-Z])(?:sessionid|session|sid|SESSION|SID)'
const SESSION_PAIR = new RegExp(
  `(?:${SESSION})(?:=|(?<=SESSID|SESSIONID|sessionid|\\.sid)["']: ?["'])(?<value>${VALUE})`,
  'g',
)
const SESSION_NAME = new RegExp(`(?:${SESSION})$`)
const ATTRIBUTE = /^(?:domain|path|expires|max-age)$/i

function opensSession(name: string, value: string): boolean {
  if (SESSION_NAME.test(name)) return value !== 'deleted'
  return value.length >= 8 && !ATTRIBUTE.test(name) && !WORDS.test(decodeUrl(value))
}

const isRandom = (value: string): boolean => looksRandom(value) || /^[a-z\d]{20,}$/.test(value)

export const looksLikeSession = (name: string, value: string): boolean =>
  !/\s|:\/\//.test(value) &&
  opensSession(name, value) &&
  (SESSION_NAME.test(name) ? !WORDS.test(value) : isRandom(value))

function valueEnding({ 0: whole, index, groups: { value = '' } = {} }: RegExpExecArray, offset = 0): Secret {
  const end = offset + index + whole.length
  return { start: end - value.length, end, readings: [decodeUrl(value)] }
}

const isSecret = ({ groups: { name = '', value = '' } = {} }: RegExpExecArray): boolean => opensSession(name, value)

export function secretsInCookies(search: PatternSearch): Secret[] {
  const listed = search(LIST, ['cookie', '-b ']).flatMap(({ 0: whole, index, groups: { list = '' } = {} }) =>
    matchesOf(PAIR, list)
      .filter(isSecret)
      .map((pair) => valueEnding(pair, index + whole.length - list.length)),
  )
  const inObjects = search(OBJECT, ['value:', 'value"', "value'"]).flatMap(({ 0: fields, index }) => {
    const [name, value] = [NAME_FIELD.exec(fields)?.[1], VALUE_FIELD.exec(fields)]
    if (!name || !value?.[1] || !opensSession(name, value[1])) return []
    const isCookie = /\b(?:domain|httpOnly)["']?:/.test(fields) || (SESSION_NAME.test(name) && !WORDS.test(value[1]))
    return isCookie ? valueEnding(value, index) : []
  })
  const alone = search(SESSION_PAIR, ['sess', 'sid']).filter(({ 1: value = '' }) => isRandom(value))
  return [...listed, ...inObjects, ...[...search(IN_JAR).filter(isSecret), ...alone].map((match) => valueEnding(match))]
}

/** A `Cookie` header is a secret as a whole, and so its first pair is remembered as one. These are no secrets. */
export function settingsInCookies(text: string): string[] {
  const lists = matchesOf(LIST, text).map(({ 1: list = '' }) => matchesOf(PAIR, list))
  return lists.flatMap(([first]) =>
    first && !isSecret(first) && !secrecyOf(first[1] ?? '') ? [first[0], `${first[0]};`] : [],
  )
}
