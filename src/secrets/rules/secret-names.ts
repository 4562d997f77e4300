import { CERTAIN, HOLDS_CREDENTIALS, KEY_KINDS, squeeze, TOKEN_KINDS } from '../old-rules/names.js'
import { remembered } from '../remembered.js'

// Which names announce a credential, and which values look like one.

const POSSIBLE = /(?:key|token|auth|jwt|bearer|pwd|salt)s?$/
const HARMLESS =
  /(?:cache|idempotency|partition|sort|primary|foreign|public|object)keys?$|(?:page|next|continuation)token$|tokens$/

/** Wherever they stand in a name, as in `SECRET_KEY_BASE`, `db.password.prod` or `REDIS_PASS`. */
const PASSWORD_WORD = /(?:password|passwd|passphrase|secret)\b|\bpasscode\b|\w (?:pass|pwd|pw)$/
const KEY_WORD = new RegExp(String.raw`\b(?:(?:${KEY_KINDS}) ?key|(?:${TOKEN_KINDS}) ?token)\b`)
/** A last word that tells of a secret without being one, as in `password_file`. */
const DESCRIBES =
  / (?:file|path|dir|url|uri|name|id|arn|ref|model|region|type|header|field|input|label|hint|prompt|error|policy|length|min|max|count|required|enabled|reset|at|expiry|ttl|timeout|days|seconds)$/

/** A name without its spelling: `apiKey`, `API_KEY` and `api-key` are all `api key`. */
const wordsOf = remembered((name) =>
  name
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .toLowerCase()
    .replace(/[^a-z]+/g, ' ')
    .trim(),
)

/** People choose passwords themselves, so after such a name even a plain word is a secret. */
export const namesPassword = remembered((name) => PASSWORD_WORD.test(wordsOf(name)) && !DESCRIBES.test(wordsOf(name)))

const namesCredential = remembered(
  (name) =>
    CERTAIN.test(squeeze(name)) ||
    namesPassword(name) ||
    (KEY_WORD.test(wordsOf(name)) && !DESCRIBES.test(wordsOf(name))),
)

/** `certain` names, such as `api_key`, hold nothing else. `possible` ones, such as `key`, often do. */
export function secrecyOf(name: string, parent = ''): 'certain' | 'possible' | undefined {
  if (namesCredential(name)) return 'certain'
  const squeezed = squeeze(name)
  const possible = POSSIBLE.test(squeezed) && !HARMLESS.test(squeezed)
  if ((possible || squeezed === 'value') && HOLDS_CREDENTIALS.test(squeeze(parent))) return 'certain'
  if (squeezed === 'value' && namesCredential(parent)) return 'certain'
  return possible ? 'possible' : undefined
}

/** In a URL or among headers, names that would be harmless in a body carry credentials too. */
export const isSecretParameter = (name: string): boolean =>
  secrecyOf(name) !== undefined || /signature|session|^sig$|^code$/i.test(name)

export const isSecretVariable = remembered((name) => {
  const isOtherThing = /^(?:OLD)?PWD$/.test(name) || DESCRIBES.test(wordsOf(name)) || HARMLESS.test(squeeze(name))
  if (isOtherThing) return secrecyOf(name) === 'certain'
  return secrecyOf(name) !== undefined || /(?:^|_)(?:PASS|PAT|DSN|KEY|TOKEN)(?:_|$)/i.test(name)
})

export const isVariable = (name: string): boolean => /^[A-Z\d_]+$/.test(name) && isSecretVariable(name)

/** What may stand before the key in an `Authorization` header. */
export const SCHEME = /^(?:Bearer|Basic|Token|(?:Api-?)?Key) /i

export const withoutScheme = (value: string): string => value.replace(SCHEME, '')

/** Words and small numbers, as in `price_ascending` or `v2.long`, and nothing that a machine made up. */
export const WORDS = /^(?:[a-z]{1,14}\d{0,2}|\d{1,4})(?:[ _.:/-](?:[a-z]{1,14}\d{0,2}|\d{1,4})){0,20}$/i

/** Turns between digits, capitals and small letters more often than names do. Wider than `looksGenerated`. */
export function looksRandom(value: string): boolean {
  const runs = value.match(/\d+|[A-Z]?[a-z]+|[A-Z]+(?![a-z])/g) ?? []
  return /[a-z\d]{8}/i.test(value) && runs.length >= Math.min(8, Math.max(4, value.length / 3)) && !WORDS.test(value)
}

const FILLER = new Set(
  `a admin any anything api be can change changeme default disabled does dummy empty enabled example fake false goes
  here is key lm local matter me mock my mysql needed no none not password placeholder postgres real redis replay
  required root secret sk string studio test testing the this token true unused used user your`.split(/\s+/),
)

/** What people type where a key is required but not checked. Blanking it everywhere would only spoil ordinary text. */
export const isFiller = (value: string): boolean =>
  value
    .toLowerCase()
    .split(/[-_ ]/)
    .every((word) => FILLER.has(word))
