import { matchesOf, spansOf, type TextSpan } from '../edits.js'
import { isSecretParameter, isUuid, looksGenerated, secrecyOf } from './names.js'

// What format 2 blanked in a request's text.

// The letter of `\n` in nested JSON must not count as part of the next word.
export const WORD_START = String.raw`(?<![\w+/-])|(?<=\\[nrt]|/bot)`

export const FIRST_KEYS = [
  /sk-(?=[\w-]{0,60}[\dA-Z])[\w-]{20,}/, // OpenAI, Anthropic, OpenRouter, DeepSeek
  /(?:gsk_|xai-|pplx-|hf_|r8_|fw_|csk-|fc-|nvapi-|vck_|npm_|whsec_|[sr]k_(?:live|test)_|tvly-(?:dev-|prod-)?)[A-Za-z\d]{20,}/,
  /AIza[\w-]{35}|ya29\.[\w.-]{20,}|GOCSPX-[\w-]{20,}/, // Google
  /(?:AKIA|ASIA)[A-Z\d]{16}\b|ABSK[A-Za-z\d+/]{40,}=*|bedrock-api-key-[A-Za-z\d+/]{20,}=*/, // AWS
  /gh[pousr]_[A-Za-z\d]{30,}|github_pat_\w{30,}|glpat-[\w-]{20,}/, // GitHub, GitLab
  /xox[abeprs]-[A-Za-z\d-]{10,}|SG\.[\w-]{20,}\.[\w-]{20,}/, // Slack, SendGrid
  /eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]*/, // JSON Web Tokens
]

export const anyKey = (keys: RegExp[]): string => keys.map(({ source }) => source).join('|')
export const keysAfter = (start: string, keys: RegExp[]): RegExp => new RegExp(`(?:${start})(?:${anyKey(keys)})`, 'g')

export const FIRST_PREFIXED = keysAfter(WORD_START, FIRST_KEYS)

export const privateKey = (kind: string): RegExp =>
  new RegExp(
    `-----BEGIN [A-Z ]{0,20}${kind}-----(?:[^-]|-(?!----)){0,16000}(?:-----END [A-Z ]{0,20}${kind}-----)?`,
    'g',
  )

export const PRIVATE_KEY = privateKey('PRIVATE KEY')
export const BEARER = /\b(?:Bearer|Basic) (?<value>(?=[\w.~+/-]{0,60}[\d=])[\w.~+/-]{16,}=*)/g
export const ARN = /\barn(?::|%3A)aws[a-z-]{0,12}(?:(?::|%3A)[a-z\d-]{0,40}){2}(?::|%3A)(?<value>\d{12})/gi

const SHAPES = [
  FIRST_PREFIXED,
  PRIVATE_KEY,
  BEARER,
  ARN,
  /:\/\/[^\s/:@"'\\]{0,100}:(?<value>[^\s/@"'\\]{1,200})(?=@)/g,
  /hooks\.slack\.com\/services\/(?<value>[\w/]{20,})/g,
]
const PARAMETER = /[?&](?<name>[\w.-]{1,60})=(?<value>[^\s&#"'<>\\)]+)/g
const MAY_ASSIGN = /key|token|secret|passw|auth|cookie|credential/i
const ASSIGNMENT =
  /[:=](?<=(?<name>[\w-]{1,60})\\{0,3}["']? ?.) ?(?<quote>\\{0,3}["'])?(?=(?<value>[^\s"'\\,;&]{1,8192}))/g
const CODE = /^[A-Za-z_.]+[?!:)\]}>]*$|^[\w.]*[$<([{=*`|]/

export function secretsIn(text: string): TextSpan[] {
  const parameters = parametersIn(text).filter(
    ({ name, value }) => secrecyOf(name) === 'certain' || looksLikeKey(value),
  )
  const assignments = MAY_ASSIGN.test(text) ? matchesOf(ASSIGNMENT, text) : []
  const assigned = assignments.flatMap(({ 0: sign, index, groups: { name = '', quote, value = '' } = {} }) => {
    const secrecy = secrecyOf(name)
    const nameSuffices = secrecy === 'certain' && (quote !== undefined || !CODE.test(value))
    const start = index + sign.length
    return nameSuffices || (secrecy && looksGenerated(value)) ? { start, end: start + value.length } : []
  })
  return [...SHAPES.flatMap((shape) => spansOf(shape, text)), ...parameters, ...assigned]
}

export const secretsInAddress = (url: string): TextSpan[] => [...secretsInPath(url), ...parametersIn(url)]

function parametersIn(text: string): (TextSpan & { name: string; value: string })[] {
  return matchesOf(PARAMETER, text).flatMap(({ 0: whole, index, groups: { name = '', value = '' } = {} }) => {
    const end = index + whole.length
    return isSecretParameter(name) ? { name, value, start: end - value.length, end } : []
  })
}

export function secretsInPath(url: string): TextSpan[] {
  return spansOf(/(?<=[^/]\/)[^/?#]+/g, url).filter(({ start, end }) => {
    const segment = url.slice(start, end)
    return isUuid(segment) || looksLikeKey(segment)
  })
}

export const looksLikeKey = (value: string): boolean => looksGenerated(value.replace(/%[\dA-F]{2}|[.-]/gi, ''))
