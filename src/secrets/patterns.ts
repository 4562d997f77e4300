import { groupBy } from '../basics/groups.js'

// Sources of regular expressions that find given texts.

// Inside nested JSON a line break reads `\n`, whose letter must not count as part of the next name.
const STARTS_NAME = String.raw`(?:(?<![\w.~-])|(?<=\\[nrt]))`
const ENDS_NAME = String.raw`(?![\w-]|\.\w)`
const NOTHING = '(?!)'

const escaped = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')

const longestFirst = (texts: Iterable<string>): string[] => [...texts].sort((a, b) => b.length - a.length)

const either = (sources: string[]): string => (sources.length === 0 ? NOTHING : `(?:${sources.join('|')})`)

/** Any of these texts, the longest first. */
export const anyOf = (texts: Iterable<string>): string => either(longestFirst(texts).map(escaped))

/** Any of these texts as a whole name, not as a part of a longer one. */
export function anyWhole(texts: Iterable<string>): string {
  const byLength = [...groupBy(longestFirst(texts), (text) => text.length)]
  // A pattern that opens with a lookbehind is tried at every character, so the start is checked after the text.
  return either(byLength.map(([length, alike]) => `${anyOf(alike)}(?<=${STARTS_NAME}[^]{${length}})`)) + ENDS_NAME
}

/** A text as it reads inside a JSON string, which is how a tool's arguments and results hold it. */
export const asInJson = (text: string): string => JSON.stringify(text).slice(1, -1)
