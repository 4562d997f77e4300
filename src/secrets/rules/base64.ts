import { matchesOf, type TextSpan } from '../edits.js'
import { remembered } from '../remembered.js'
import { THIRD_EDITION } from './editions.js'
import type { Secret } from './values.js'

const SIGN = String.raw`[\w+/-]`
/** In nested JSON a line break reads `\n`. */
const NEXT_LINE = String.raw`(?<=${SIGN}{60})(?:\r?\n|(?:\\{1,8}r)?\\{1,8}n) *${SIGN}+`
/**
 * Either alphabet, on one line or wrapped as `base64` and e-mail do it. It is sought by a capital or a digit inside it,
 * which few words have, and the part before that is read backwards.
 */
const RUN = new RegExp(String.raw`[A-Z\d](?<=(${SIGN}+).)${SIGN}*(?:${NEXT_LINE})*={0,2}`, 'g')
const SHORTEST = 8
/** An image or a name shows within this many characters that it encodes no text, so the rest is not decoded. */
const OPENING = 64
const NO_TEXT = /[^\P{Cc}\t\r\n]|\uFFFD./u

const decoded = (run: string): string => Buffer.from(run.replace(/\\+[rn]/g, ''), 'base64').toString()
const opensText = (opening: string): boolean => !NO_TEXT.test(decoded(opening))

const encodedTextsIn = remembered((text) => {
  const found: (TextSpan & { plain: string })[] = []
  for (const { 0: rest, 1: before = '', index } of matchesOf(RUN, text)) {
    const first = index - before.length
    const [start, end] = [text[first - 1] === '\\' ? first + 1 : first, index + rest.length]
    if (end - start < SHORTEST || !opensText(text.slice(start, Math.min(end, start + OPENING)))) continue
    found.push({ start, end, plain: decoded(text.slice(start, end)) })
  }
  return found
})

type Reading = Omit<Secret, keyof TextSpan>

/** Where a text holds the base64 of one in which `search` finds secrets. An answer could repeat those decoded. */
export function secretsInBase64(text: string, search: (plain: string) => Reading[]): Secret[] {
  return encodedTextsIn(text).flatMap(({ start, end, plain }) => {
    const isLogin = text.endsWith('Basic ', start) && plain.includes(':')
    const found = [...search(plain), ...(isLogin ? [{ readings: [plain.slice(plain.indexOf(':') + 1)] }] : [])]
    return found.map(({ readings, edition = 0 }) => ({
      start,
      end,
      readings,
      edition: Math.max(edition, THIRD_EDITION),
    }))
  })
}
