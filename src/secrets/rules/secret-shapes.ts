import { unescape as decodeUrl } from 'node:querystring'
import { matchesOf, spansOf, type TextSpan } from '../edits.js'
import { remembered } from '../remembered.js'
import { FIFTH_EDITION, SECOND_EDITION, THIRD_EDITION } from './editions.js'
import { namedValuesIn } from './named-values.js'
import { isSecretParameter, isUuid, looksGenerated, secrecyOf } from './secret-names.js'
import type { Secret } from './values.js'

type Shape = [pattern: RegExp, edition?: number]

// The letter of `\n` in nested JSON must not count as part of the next word, nor must that of `%3D` or of a colour's code.
const WORD_START = String.raw`(?<![\w+/-])|(?<=\\[nrt]|/bot)`
const AFTER_A_CODE = String.raw`(?<=%[\dA-F]{2}|\[[\d;]{0,12}[mK])`
// In a diff, a path or a longer name, a key must also look random. Base64 has such signs too, but only in long words.
const AFTER_A_SIGN = String.raw`(?<=[+/]|(?<![\w-])[\w-]{0,20}[_-])(?=AIzaSy|[a-z\d]{2,8}[_-][\w-]{0,60}?[A-Za-z\d]{16})`
const ANY_START = `${WORD_START}|${AFTER_A_CODE}|${AFTER_A_SIGN}`

// Keys that their issuers mark with a prefix, by edition.
const FIRST_KEYS = [
  /sk-(?=[\w-]{0,60}[\dA-Z])[\w-]{20,}/, // OpenAI, Anthropic, OpenRouter, DeepSeek
  /(?:gsk_|xai-|pplx-|hf_|r8_|fw_|csk-|fc-|nvapi-|vck_|npm_|whsec_|[sr]k_(?:live|test)_|tvly-(?:dev-|prod-)?)[A-Za-z\d]{20,}/,
  /AIza[\w-]{35}|ya29\.[\w.-]{20,}|GOCSPX-[\w-]{20,}/, // Google
  /(?:AKIA|ASIA)[A-Z\d]{16}\b|ABSK[A-Za-z\d+/]{40,}=*|bedrock-api-key-[A-Za-z\d+/]{20,}=*/, // AWS
  /gh[pousr]_[A-Za-z\d]{30,}|github_pat_\w{30,}|glpat-[\w-]{20,}/, // GitHub, GitLab
  /xox[abeprs]-[A-Za-z\d-]{10,}|SG\.[\w-]{20,}\.[\w-]{20,}/, // Slack, SendGrid
  /eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]*/, // JSON Web Tokens
]
const SECOND_KEYS = [
  /(?:lsv2_(?:pt|sk)_|pcsk_|jina_|tgp_v1_|sb_secret_)[\w-]{30,}/, // LangSmith, Pinecone, Jina, Together, Supabase
  /sk_[A-Za-z\d]{32,}|xapp-[A-Za-z\d-]{10,}/, // ElevenLabs, Slack
]
const THIRD_KEYS = [
  /(?:AQ\.|pckey_|nvapi-)(?=[\w-]{0,60}[A-Z])[\w-]{35,}/, // Gemini, Pinecone, NVIDIA
  /ghs_\w{1,30}_eyJ[\w-]+\.[\w-]+\.[\w-]+|(?:xoxc|xwfp)-[A-Za-z\d-]{20,}/, // GitHub's apps, Slack
]

const anyKey = (keys: RegExp[]): string => keys.map(({ source }) => source).join('|')
const keysAfter = (start: string, keys: RegExp[]): RegExp => new RegExp(`(?:${start})(?:${anyKey(keys)})`, 'g')

const ANY_PREFIXED = new RegExp(anyKey([...FIRST_KEYS, ...SECOND_KEYS, ...THIRD_KEYS]))
export const FIRST_PREFIXED = keysAfter(WORD_START, FIRST_KEYS)
const PREFIXED: Shape[] = [
  [FIRST_PREFIXED],
  [keysAfter(ANY_START, [...FIRST_KEYS, ...SECOND_KEYS]), SECOND_EDITION],
  [keysAfter(ANY_START, THIRD_KEYS), THIRD_EDITION],
]

const privateKey = (kind: string): RegExp =>
  new RegExp(
    `-----BEGIN [A-Z ]{0,20}${kind}-----(?:[^-]|-(?!----)){0,16000}(?:-----END [A-Z ]{0,20}${kind}-----)?`,
    'g',
  )

export const PRIVATE_KEY = privateKey('PRIVATE KEY')
export const BEARER = /\b(?:Bearer|Basic) (?<value>(?=[\w.~+/-]{0,60}[\d=])[\w.~+/-]{16,}=*)/g
export const ARN = /\barn(?::|%3A)aws[a-z-]{0,12}(?:(?::|%3A)[a-z\d-]{0,40}){2}(?::|%3A)(?<value>\d{12})/gi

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
])

/** As manuals write a key: AWS's end in `EXAMPLE`, and others repeat one sign after their prefix. */
const SAMPLE_KEY = /^[\w/]{1,40}EXAMPLE(?:KEY)?$|^[\w-]{0,14}([xX0])(?:\1|[_-]){15,}$/

/** In an answer a name is not enough: the model may have made a password up, and replay must give it back. */
export function secretsInAnswer(text: string): TextSpan[] {
  // A coding agent makes up values for the forms that the fifth edition reads.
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

export function secretsInPath(url: string): TextSpan[] {
  return spansOf(/(?<=[^/]\/)[^/?#]+/g, url).filter(({ start, end }) => {
    const segment = url.slice(start, end)
    return isUuid(segment) || looksLikeKey(segment)
  })
}

export const looksLikeKey = (value: string): boolean => looksGenerated(value.replace(/%[\dA-F]{2}|[.-]/gi, ''))
