import { remembered } from '../remembered.js'

// The names that format 2 took for a credential's. Stored recordings depend on this folder, so its rules must not change.
// Today's rules build on it, and it imports none of them.

export const TOKEN_KINDS =
  'access|auth|authorization|bearer|session|refresh|id|api|security|sas|bot|private|personal|github|hf|azuread'
export const KEY_KINDS = 'api|secret|access|private|subscription|account|master|signing|encryption|auth|license'
const OTHER_KINDS =
  'secret|password|passwd|passphrase|authorization|cookie|credential|connectionstring|(?:db|smtp|admin)pass'
export const CERTAIN = new RegExp(
  `(?:(?:${TOKEN_KINDS})token|(?:${KEY_KINDS})key(?:id|string|value)?|${OTHER_KINDS})s?$`,
)
const POSSIBLE = /(?:key|token|auth|jwt|bearer|pwd)s?$/
const HARMLESS =
  /(?:cache|idempotency|partition|sort|primary|foreign|public|object)keys?$|(?:page|next|continuation)token$/
export const HOLDS_CREDENTIALS = /(?:auth|authentication|authorization|credential|secret)s?$/

export const squeeze = remembered((name) => name.toLowerCase().replace(/[^a-z]/g, ''))

export function secrecyOf(name: string, parent = ''): 'certain' | 'possible' | undefined {
  const squeezed = squeeze(name)
  if (CERTAIN.test(squeezed)) return 'certain'
  const possible = POSSIBLE.test(squeezed) && !HARMLESS.test(squeezed)
  if ((possible || squeezed === 'value') && HOLDS_CREDENTIALS.test(squeeze(parent))) return 'certain'
  if (squeezed === 'value' && CERTAIN.test(squeeze(parent))) return 'certain'
  return possible ? 'possible' : undefined
}

export const isSecretParameter = (name: string): boolean =>
  secrecyOf(name) !== undefined || /signature|session|^sig$|^code$/i.test(name)

export function isSecretVariable(name: string): boolean {
  if (/PWD$|_(?:FILE|PATH|DIR|URL|NAME|MODEL|REGION)$/i.test(name)) return false
  return secrecyOf(name) !== undefined || /(?:^|_)(?:SECRET|PASSWORD|PASS|PAT|DSN|KEY|TOKEN)(?:_|$)/i.test(name)
}

const UUID = /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i
export const isUuid = (value: string): boolean => UUID.test(value)

/** Made by a machine: one long word in which letters and digits alternate, and no file name. */
export const looksGenerated = (value: string): boolean =>
  /^[\w+/=~-]{16,}$/.test(value) && (value.match(/\d[a-z]/gi)?.length ?? 0) >= 2 && !isUuid(value)

const ONE_WORD = /^(?:[A-Z]?[a-z]{1,13}|[A-Z]{1,14})$/
const FILLER = new Set(
  `a any anything api be can change does dummy empty example fake goes here is key lm local matter me mock my needed no
  none not placeholder real replay required sk string studio test the this token unused used your`.split(/\s+/),
)

export function isPlaceholder(value: string): boolean {
  const words = value.toLowerCase().split(/[-_ ]/)
  return value.length < 8 || ONE_WORD.test(value) || words.every((word) => FILLER.has(word))
}
