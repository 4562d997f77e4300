import { editsAt, matchesOf, positionsBefore, type TextSpan } from '../edits.js'

// Tool results and arguments are often JSON inside a string, so a file's lines and quotes reach us escaped.

/** A string in double quotes. It may lack its end, since tools cut long output. */
const QUOTED = /(?<![\w\\])"([^"\\\n]*(?:\\.[^"\\\n]*)*)("?)/g
const ESCAPE = /\\(?:u[\da-fA-F]{4}|["\\/bfnrt])/g
const AFTER_A_STRING = /^[\s,.:;)\]}]?$/

/** The insides of the double-quoted strings of a text, in order. */
export function quotedParts(text: string): TextSpan[] {
  const parts: TextSpan[] = []
  for (const { 0: whole, 1: inside = '', index } of matchesOf(QUOTED, text)) {
    const start = index + 1
    if (AFTER_A_STRING.test(text.charAt(index + whole.length))) parts.push({ start, end: start + inside.length })
  }
  return parts
}

/** A match must hold one of the `clues`, which are in small letters. They rule a text out far sooner than a pattern does. */
export type PatternSearch = (pattern: RegExp, clues?: readonly string[]) => RegExpExecArray[]

/** Leaves out a match that lies inside a string, which is searched by itself, without its escapes. */
export function searchOutside(quoted: readonly TextSpan[], text: string): PatternSearch {
  const lowered = text.toLowerCase()
  return (pattern, clues) => {
    if (clues && !clues.some((clue) => lowered.includes(clue))) return []
    let part = 0
    return matchesOf(pattern, text).filter(({ 0: whole, index }) => {
      while ((quoted[part]?.end ?? Infinity) < index + whole.length) part++
      return index < (quoted[part]?.start ?? Infinity)
    })
  }
}

export const withoutEscapes = (text: string): string => text.replace(ESCAPE, (code) => JSON.parse(`"${code}"`))

/** For each position in `withoutEscapes(text)`, its end included, the position in `text`. */
export function positionsIn(text: string): number[] {
  const escapes = editsAt(matchesOf(ESCAPE, text), ([code]) => withoutEscapes(code))
  return positionsBefore(escapes, text.length)
}
