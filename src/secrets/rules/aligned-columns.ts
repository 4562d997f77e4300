import { matchesOf } from '../edits.js'
import { FOURTH_EDITION } from './editions.js'
import { LONGEST_HEADER, mayBeSecretCell, namesColumnOfSecrets } from './tables.js'
import type { Secret } from './values.js'

// Finds the cells below a secret's name where spaces line the columns up, as kubectl, sqlite3 and pandas print them.

/** Words with one space between them. */
const CELL = /\S+(?: \S+)*/g
/** Not the number or the dash before an item of a list. */
const HEADING = /^[\w .()→-]*[\w)]$/
const RULE = /^[\s=-]+$/

/** `names` are the words, in order, that may be a secret's name. */
export function secretsInAlignedColumns(text: string, names: readonly { index: number }[]): Secret[] {
  const found: Secret[] = []
  let searched = 0
  for (const { index } of names) {
    if (index < searched) continue
    const header = lineAt(text, text.lastIndexOf('\n', index) + 1)
    const columns = header.text.length > LONGEST_HEADER ? [] : columnsOfSecrets(header.text)
    searched = header.next
    while (columns.length > 0 && searched < text.length) {
      const row = lineAt(text, searched)
      const cells = matchesOf(CELL, row.text)
      if (cells.length < 2) break
      for (const cell of RULE.test(row.text) ? [] : cells) {
        if (!columns.some((column) => overlap(column, cell)) || !mayBeSecretCell(cell[0])) continue
        found.push({ start: searched + cell.index, end: searched + endOf(cell), edition: FOURTH_EDITION })
      }
      searched = row.next
    }
  }
  return found
}

function columnsOfSecrets(header: string): RegExpExecArray[] {
  if (!header.includes('  ')) return []
  const headings = matchesOf(CELL, header)
  if (headings.length < 2 || !headings.every(([heading]) => HEADING.test(heading))) return []
  // A list of fields, such as `password  string`, has the name first.
  const candidates = header === header.toUpperCase() ? headings : headings.slice(1)
  return candidates.filter(([heading]) => namesColumnOfSecrets(heading))
}

function lineAt(text: string, start: number): { text: string; next: number } {
  const next = text.indexOf('\n', start) + 1 || text.length
  return { text: text.slice(start, next), next }
}

const endOf = (cell: RegExpExecArray): number => cell.index + cell[0].length

const overlap = (a: RegExpExecArray, b: RegExpExecArray): boolean => a.index < endOf(b) && b.index < endOf(a)
