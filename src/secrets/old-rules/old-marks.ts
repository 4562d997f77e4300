import type { Edit } from '../edits.js'

// The answer of an old exchange has marks of two kinds, each with its own count. A label tells them from format 3's.

/** `old` is for what format 2 blanked, and `rewritten` for what it missed. */
type Label = 'old' | 'rewritten'

const MARK = /\[redacted \d+ of \d+(?: as [\w ]+)?\]/g
const LABELLED = /(?<mark>\[redacted \d+ of \d+(?: as [\w ]+)?), (?<label>old|rewritten)\]/g

export function editsToLabel(text: string, label: Label): Edit[] {
  return [...text.matchAll(MARK)].map(({ 0: mark, index }) => ({
    start: index,
    end: index + mark.length,
    text: `${mark.slice(0, -1)}, ${label}]`,
  }))
}

/** `fill` gives the value of a mark of each kind, which it gets without its label. */
export function editsToFillLabelled(text: string, fill: Record<Label, (mark: string) => string>): Edit[] {
  return [...text.matchAll(LABELLED)].map(({ 0: whole, index, groups: { mark, label } = {} }) => ({
    start: index,
    end: index + whole.length,
    text: fill[label as Label](`${mark}]`),
  }))
}
