// Control characters, line separators, and the marks that reorder text.
const UNPRINTABLE = /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu

/** Makes a user's text safe to print: what could move the cursor or forge a line is spelt out. */
export const plain = (text: string): string =>
  text.replace(UNPRINTABLE, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`)

/** Shortens a name from its start, since the end tells tests apart. */
export const shorten = (text: string, width: number): string =>
  text.length > width ? `…${text.slice(1 - width).toWellFormed()}` : text

/** One argument of a POSIX shell command. */
export const shellWord = (word: string): string =>
  /^[\w./@:=-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`

/** Orders texts by their code units, which is the same on every machine. */
export function compareText(a: string, b: string): number {
  if (a === b) return 0
  return a < b ? -1 : 1
}

/** Each name once, in order. Evidence leaves out a list that would be empty. */
export const sortedIfAny = (names: readonly string[]): string[] | undefined =>
  names.length > 0 ? [...new Set(names)].sort() : undefined
