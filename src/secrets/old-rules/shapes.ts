import { matchesOf, spansOf, type TextSpan } from '../edits.js'
import { looksGenerated } from '../rules/secret-names.js'
import { ARN, BEARER, FIRST_PREFIXED, looksLikeKey, PRIVATE_KEY, secretsInPath } from '../rules/secret-shapes.js'
import { isSecretParameter, secrecyOf } from './names.js'

// What format 2 blanked in a request's text.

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
