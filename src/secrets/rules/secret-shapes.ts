import { unescape as decodeUrl } from 'node:querystring'
import { matchesOf, spansOf, type TextSpan } from '../edits.js'
import { looksGenerated } from '../old-rules/names.js'
import {
  ARN,
  anyKey,
  BEARER,
  FIRST_KEYS,
  FIRST_PREFIXED,
  keysAfter,
  looksLikeKey,
  PRIVATE_KEY,
  privateKey,
  secretsInPath,
  WORD_START,
} from '../old-rules/shapes.js'
import { remembered } from '../remembered.js'
import { FIFTH_EDITION, SECOND_EDITION, THIRD_EDITION } from './editions.js'
import { passwordsInLogins } from './logins.js'
import { namedValuesIn } from './named-values.js'
import { isSecretParameter, secrecyOf } from './secret-names.js'
import type { Secret } from './values.js'

type Shape = [pattern: RegExp, edition?: number]

// The last sign of `%3D` or of a colour's code must not count as part of the next word.
const AFTER_A_CODE = String.raw`(?<=%[\dA-F]{2}|\[[\d;]{0,12}[mK])`
// In a diff, a path or a longer name, a key must also look random. Base64 has such signs too, but only in long words.
const AFTER_A_SIGN = String.raw`(?<=[+/]|(?<![\w-])[\w-]{0,20}[_-])(?=AIzaSy|[a-z\d]{2,8}[_-][\w-]{0,60}?[A-Za-z\d]{16})`
const ANY_START = `${WORD_START}|${AFTER_A_CODE}|${AFTER_A_SIGN}`

// Keys that their issuers mark with a prefix, by edition.
const SECOND_KEYS = [
  /(?:lsv2_(?:pt|sk)_|pcsk_|jina_|tgp_v1_|sb_secret_)[\w-]{30,}/, // LangSmith, Pinecone, Jina, Together, Supabase
  /sk_[A-Za-z\d]{32,}|xapp-[A-Za-z\d-]{10,}/, // ElevenLabs, Slack
]
const THIRD_KEYS = [
  /(?:AQ\.|pckey_|nvapi-)(?=[\w-]{0,60}[A-Z])[\w-]{35,}/, // Gemini, Pinecone, NVIDIA
  /ghs_\w{1,30}_eyJ[\w-]+\.[\w-]+\.[\w-]+|(?:xoxc|xwfp)-[A-Za-z\d-]{20,}/, // GitHub's apps, Slack
]

const ANY_PREFIXED = new RegExp(anyKey([...FIRST_KEYS, ...SECOND_KEYS, ...THIRD_KEYS]))
const PREFIXED: Shape[] = [
  [FIRST_PREFIXED],
  [keysAfter(ANY_START, [...FIRST_KEYS, ...SECOND_KEYS]), SECOND_EDITION],
  [keysAfter(ANY_START, THIRD_KEYS), THIRD_EDITION],
]

const SHAPES: Shape[] = [
  [PRIVATE_KEY],
  [BEARER],
  [/hooks\.slack\.com\/services\/(?<value>[\w/-]{20,})/g],
  [privateKey('PRIVATE KEY BLOCK'), SECOND_EDITION],
  [/discord(?:app)?\.com\/api\/webhooks\/(?<value>[\w/-]{20,})/g, SECOND_EDITION],
  [/telegram\.org\/(?:file\/)?bot(?<value>\d+:[\w-]{30,})/g, SECOND_EDITION],
  [/:\/\/(?<value>\w{32,200})(?=@)/g, SECOND_EDITION], // A token in place of a user's name
  [ARN],
]

const PARAMETER = /[?&](?<name>[\w.-]{1,60})=(?<value>[^\s&"<>\\]*[^\s&"'<>\\).,])/g

/** Where a text of a request holds credentials that their shape or their name gives away. */
export const secretsInRequest: (text: string) => readonly Secret[] = remembered((text) => [
  ...keysIn(text),
  ...parametersIn(text).filter(({ name, value }) => secrecyOf(name) === 'certain' || looksLikeKey(value)),
  ...namedValuesIn(text),
  ...passwordsInLogins(text),
])

/** As manuals write a key: AWS's end in `EXAMPLE`, and others repeat one sign after their prefix. */
const SAMPLE_KEY = /^[\w/]{1,40}EXAMPLE(?:KEY)?$|^[\w-]{0,14}([xX0])(?:\1|[_-]){15,}$/

/** In an answer a name is not enough: the model may have made a password up, and replay must give it back. */
export function secretsInAnswer(text: string): TextSpan[] {
  // A coding agent makes up values for the forms that editions from the fifth on read.
  const named = namedValuesIn(text).filter(
    ({ start, end, edition = 0 }) => edition < FIFTH_EDITION && looksGenerated(text.slice(start, end)),
  )
  const found = [...keysIn(text), ...parametersIn(text).filter(({ value }) => looksLikeKey(value)), ...named]
  return found.filter(({ start, end }) => !SAMPLE_KEY.test(text.slice(start, end)))
}

/** Where a text holds credentials that their shape alone gives away. */
export function keysIn(text: string): Secret[] {
  // A pattern that opens with a lookbehind is tried at every character, so a quicker one looks first.
  const shapes = ANY_PREFIXED.test(text) ? [...PREFIXED, ...SHAPES] : SHAPES
  return shapes.flatMap(([pattern, edition]) => spansOf(pattern, text).map((span) => ({ ...span, edition })))
}

function parametersIn(text: string): (Secret & { name: string; value: string })[] {
  return matchesOf(PARAMETER, text).flatMap(({ 0: whole, index, groups: { name = '', value = '' } = {} }) => {
    const end = index + whole.length
    return isSecretParameter(name) ? { name, value, start: end - value.length, end, readings: [decodeUrl(value)] } : []
  })
}

/** The address of a remote tool server often is its credential, in a part of its path or under any likely name. */
export const secretsInAddress = (url: string): TextSpan[] => [...secretsInPath(url), ...parametersIn(url)]
