import type { PatternSearch } from './quoted-text.js'
import { mayBeSecretCell, namesColumnOfSecrets } from './tables.js'
import { matchAt, type Secret, valueInQuotes } from './values.js'

// Finds the cells of a secret's column where a list of names comes before the rows: `INSERT`, `COPY`, or `{ columns, rows }`.

const NAMES = String.raw`[(\[](?<names>[\w\s"'\x60,.-]{1,4096})[)\]]`
const BEFORE_ROWS = String.raw`\s*VALUES\s*|(?<=["']\s{0,80}\]),\s*(?:["']?(?:rows|values|data)["']?:\s*\[\s*)?`
const HEADER = new RegExp(String.raw`${NAMES}(?:(?<copy> FROM stdin;\r?\n)|(?:${BEFORE_ROWS})(?=[(\[]))`, 'gi')

const STRING = String.raw`'(?:[^'\\]|\\[^]|'')*'(?!')|"(?:[^"\\]|\\[^])*"`
/** A string, a bracket, a comma or anything between them. */
const PIECE = new RegExp(String.raw`${STRING}|[^'"()[\]{},]+|[()[\]{},]`, 'y')
const COPIED_CELL = /([^\t\r\n]*)(\t|[\r\n]*)/y

export function secretsInListedRows(text: string, search: PatternSearch): Secret[] {
  const found: Secret[] = []
  let searched = 0
  for (const { 0: header, index, groups: { names = '', copy } = {} } of search(HEADER, ['values', 'stdin;', '],'])) {
    const isSecret = names.split(',').map((name) => namesColumnOfSecrets(name.trim().replace(/["'`]/g, '')))
    // In a bare list of lists, `['password', 'x']` is more often a name with its value than a row of headings.
    if (index < searched || !isSecret.includes(true, header.trimEnd().endsWith(',') ? 1 : 0)) continue
    searched = (copy ? readCopied : readBracketed)(text, index + header.length, (cell, column) => {
      if (isSecret[column] && mayBeSecretCell(text.slice(cell.start, cell.end))) found.push(cell)
    })
  }
  return found
}

type Visit = (cell: Secret, column: number) => void

/** Visits the strings of rows such as `('a', 'b'), ('c', hash('d'))`, and gives their end. */
function readBracketed(text: string, start: number, visit: Visit): number {
  let [at, depth, column, isRead] = [start, 0, 0, false]
  for (let piece = matchAt(PIECE, text, at)?.[0]; piece; piece = matchAt(PIECE, text, at)?.[0]) {
    if (depth === 0 && !/^(?:[([,]|\s+)$/.test(piece)) break
    if ('([{'.includes(piece)) depth++
    else if (')]}'.includes(piece)) depth--
    else if (piece === ',' && depth <= 1) [column, isRead] = [depth === 0 ? 0 : column + 1, false]
    else if (!isRead && /^["']/.test(piece)) {
      visit(valueInQuotes(at + 1, piece.slice(1, -1), piece.charAt(0)), column)
      isRead = true
    }
    at += piece.length
  }
  return at
}

function readCopied(text: string, start: number, visit: Visit): number {
  let [at, column] = [start, 0]
  while (at < text.length && !text.startsWith('\\.', at)) {
    const [whole = ' ', cell = '', end] = matchAt(COPIED_CELL, text, at) ?? []
    if (cell !== '\\N') visit({ start: at, end: at + cell.length, readings: [cell.replaceAll('\\\\', '\\')] }, column)
    column = end === '\t' ? column + 1 : 0
    at += whole.length
  }
  return at
}
