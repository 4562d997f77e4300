import { type Edit, editsAt, matchesOf } from '../edits.js'

// The answer of an old exchange has marks of two kinds, each with its own count. A label tells them from format 3's.

/** `old` is for what format 2 blanked, and `rewritten` for what it missed. */
type Label = 'old' | 'rewritten'

const MARK = /\[redacted \d+ of \d+(?: as [\w ]+)?\]/g
const LABELLED = /(\[redacted \d+ of \d+(?: as [\w ]+)?), (old|rewritten)\]/g

export const editsToLabel = (text: string, label: Label): Edit[] =>
  editsAt(matchesOf(MARK, text), ([mark]) => `${mark.slice(0, -1)}, ${label}]`)

/** `fill` gives the value of a mark of each kind, which it gets without its label. */
export function editsToFillLabelled(text: string, fill: Record<Label, (mark: string) => string>): Edit[] {
  return editsAt(matchesOf(LABELLED, text), ([, mark, label]) => fill[label as Label](`${mark}]`))
}
