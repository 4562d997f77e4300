import { unescape as decodeUrl } from 'node:querystring'
import { matchesOf } from '../edits.js'
import { looksLikeSession } from './cookies.js'
import { IN_NAME, NAME } from './labels.js'
import type { PatternSearch } from './quoted-text.js'
import { type Secret, valueInQuotes } from './values.js'

// Finds the fields of a flat object, in JSON, JavaScript or Python, that only the rest of it shows to be secret.

const STRING = String.raw`"(?:[^"\\\n]|\\.){0,4096}"|'(?:[^'\\\n]|\\.){0,4096}'`
const OBJECT = String.raw`\{(?:${STRING}|[^{}"'\\]){1,1024}\}`
const ANY_OBJECT = new RegExp(OBJECT, 'g')
const COOKIES = new RegExp(`cookies["']? ?[:=] ?${OBJECT}`, 'gi')
const FIELD = new RegExp(String.raw`[{,]\s*["']?([\w.-]{1,80})["']?: ?(${STRING})`, 'g')

/** Such as `Password textbox`, `API key field in the dialog` or `input[type="password"]`, and not `Password hint`. */
const SECRET_ELEMENT = new RegExp(
  String.raw`${NAME}(?:[\\"'\] _-]|confirm(?:ation)?|input|text|box|field){0,8}(?:$| (?:in|on|for|of) | \()`,
  'i',
)
/** What a tool reads or ticks, as in `Forgot your password?`. */
const NOT_TYPED = new RegExp(` ${NAME}|${NAME} |^(?:true|false)$`, 'i')

type Field = Secret & { text: string }

function fieldsOf({ 0: object, index: offset }: RegExpExecArray): Record<string, Field> {
  const fields = matchesOf(FIELD, object).map(({ 0: whole, 1: name, 2: quoted = '', index }) => {
    const [start, text] = [offset + index + whole.length - quoted.length + 1, quoted.slice(1, -1)]
    return [name, { ...valueInQuotes(start, text, quoted.charAt(0)), text }]
  })
  return Object.fromEntries(fields)
}

/** What a browser's tool types into a password field: `{ element, text }`, or `{ name, type: 'textbox', value }`. */
export function typedSecrets(search: PatternSearch): Secret[] {
  return search(ANY_OBJECT, IN_NAME).flatMap((object) => {
    const { element, selector, name, type, text, value = text } = fieldsOf(object)
    const labels = [element, selector, type?.text === 'textbox' ? name : undefined]
    const isSecret = labels.some((label) => label && SECRET_ELEMENT.test(label.text))
    return isSecret && value && !NOT_TYPED.test(value.text) ? value : []
  })
}

/** As in `cookies: { remember: '…' }`. Such an object may also hold settings or wording, so a value must look the part. */
export function cookiesByName(search: PatternSearch): Secret[] {
  return search(COOKIES, ['cookies'])
    .flatMap((object) => Object.entries(fieldsOf(object)))
    .filter(([name, { text }]) => looksLikeSession(name, text))
    .map(([, field]) => ({ ...field, readings: [decodeUrl(field.text), ...(field.readings ?? [])] }))
}
