import { matchesOf } from '../edits.js'
import { isUuid } from '../old-rules/names.js'
import { SIXTH_EDITION } from './editions.js'
import { couldBePassword } from './labels.js'
import { looksRandom } from './secret-names.js'
import { isReference } from './source-code.js'
import { type Secret, withoutPunctuation } from './values.js'

// Finds the password in a sentence that gives it no name, such as `Log in as bob / Xk9mP2vL`.

const LOG_IN = /\b(?:(?:log|sign)(?:s|g?ed|g?ing)?[ -]?[io]n(?:to)?|authenticate|credentials|creds)(?=[: ])/gi
/** How many characters after those words the user's name may start, and the password may end. */
const REACH = { user: 120, password: 420 }

const BEFORE_USER =
  '(?:^ are|^ is| with| using|(?<namesUser>^:| as(?: the)?| (?:user(?:name)?|email|account|credentials|creds):?)) '
/** It may be escaped, since the sentence may be part of some JSON. */
const QUOTE = String.raw`(?:\\{0,3}["'\x60“”‘’]|\*\*)?`
const USER = String.raw`${QUOTE}(?!\d{4}-\d\d)[\p{L}\d][\p{L}\d_.@+\-]{0,80}${QUOTE}`
const SIGN = '(?<sign> ?[/,] ?|:| (?:and|with|using) )'
const PASSWORD = String.raw`${QUOTE}(?<value>(?:[^\s"'\x60“”‘’\\<]|'(?=\w)|<(?!/|br)){6,200})`
/** It takes up only the words before the user, so that a false start hides no later one. */
const LOGIN = new RegExp(`${BEFORE_USER}(?=(?<rest>(?<user>${USER})${SIGN}${PASSWORD}))`, 'giu')

/** A second account's address, a path, a file or a template. */
const NO_PASSWORD = /^[\w.+-]+@[\w-]+\.[a-z.]+$|^[\w.-]*\/[\w./-]*$|^[\w.-]+\.[a-z]{1,4}$|^\$?\{/i

export function passwordsInLogins(text: string): Secret[] {
  return matchesOf(LOG_IN, text).flatMap(({ 0: words, index }) => {
    const offset = index + words.length
    const [line = ''] = text.slice(offset, offset + REACH.password).split('\n', 1)
    return matchesOf(LOGIN, line).flatMap((login) => (login.index <= REACH.user && passwordOf(login, offset)) || [])
  })
}

function passwordOf({ 0: before, index, groups = {} }: RegExpExecArray, offset: number): Secret | undefined {
  const { namesUser, rest = '', user = '', sign = '', value = '' } = groups
  const word = withoutPunctuation(value).replace(/\*\*$/, '')
  if (!couldBePassword(word)) return undefined
  if (NO_PASSWORD.test(word) || isUuid(word) || isReference(word)) return undefined
  // In `log in with Chrome and Windows11` only the look of the last word could show a password.
  const isPlainlyLogin = (namesUser !== undefined || user.includes('@')) && /[/:]/.test(sign)
  if (!isPlainlyLogin && !looksRandom(word)) return undefined
  const end = offset + index + before.length + rest.length
  return { start: end - value.length, end, readings: [word, value.replace(/[.,;]$/, '')], edition: SIXTH_EDITION }
}
