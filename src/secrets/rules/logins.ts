import { matchesOf } from '../edits.js'
import { SIXTH_EDITION } from './editions.js'
import { isUnlikeWord } from './labels.js'
import { isReference } from './source-code.js'
import { type Secret, withoutPunctuation } from './values.js'

// Finds the password in a sentence that gives it no name, such as `Log in as bob / Xk9mP2vL`.

const LOG_IN = String.raw`\b(?:(?:log|sign)(?:s|g?ed|g?ing)?[ -]?[io]n(?:to)?|authenticate|credentials|creds)`
const BEFORE_USER = String.raw`(?::| are| is|(?: \S{1,80}){0,8}? (?:as|with|using)) (?:the )?(?:(?:user(?:name)?|email|account):? )?`
/** It may be escaped, since the sentence may be part of some JSON. */
const QUOTE = String.raw`(?:\\{0,3}["'\x60“”‘’]|\*\*)?`
const USER = String.raw`${QUOTE}[a-z][\w.@+-]{0,80}${QUOTE}`
const PASSWORD = String.raw`${QUOTE}(?<value>[^\s"'\x60“”‘’\\]{6,200})`
const LOGIN = new RegExp(`${LOG_IN}${BEFORE_USER}${USER}(?: ?[/:,] ?| (?:and|with|using) )${PASSWORD}`, 'gi')

/** A second account's address, or the rest of a URL after its host. */
const NO_PASSWORD = /^[\w.+-]+@[\w-]+\.[a-z.]+$|^\d+\//i

export function passwordsInLogins(text: string): Secret[] {
  return matchesOf(LOGIN, text).flatMap(({ 0: whole, index, groups: { value = '' } = {} }) => {
    const word = withoutPunctuation(value).replace(/\*\*$/, '')
    if (!isUnlikeWord(word) || NO_PASSWORD.test(word) || isReference(word)) return []
    const end = index + whole.length
    return { start: end - value.length, end, readings: [word, value.replace(/[.,;]$/, '')], edition: SIXTH_EDITION }
  })
}
