import kleur from 'kleur'
import { plural } from '../basics/numbers.js'
import { plain, shorten } from '../basics/text.js'

/** The parts that a summary is made of. The terminal and Markdown each draw them in their own way. */
export type Block =
  | { heading: string }
  | { lines: string[] }
  | { table: string[][] }
  /** Further lines of a warning are text to copy. */
  | { warning: string }

/** The most characters in the first column of a terminal's table. */
export const NAME_WIDTH = 64

/** The first `most` items, and a line that counts the rest. */
export function firstOf<T>(items: readonly T[], most: number, noun: string): [shown: T[], rest: Block[]] {
  const left = items.length - most
  return [items.slice(0, most), left > 0 ? [{ lines: [`and ${plural(left, `more ${noun}`)}`] }] : []]
}

/** A table of the first `most` items, and a line that counts the rest. Without items there is no table. */
export function tableOfFirst<T>(
  items: readonly T[],
  most: number,
  noun: string,
  header: string[],
  cellsOf: (item: T) => string[],
): Block[] {
  const [shown, more] = firstOf(items, most, noun)
  return shown.length > 0 ? [{ table: [header, ...shown.map(cellsOf)] }, ...more] : []
}

/** The first `most` lines, and one that counts the rest. */
export function linesOfFirst(lines: readonly string[], most: number, noun: string): Block[] {
  const [shown, more] = firstOf(lines, most, noun)
  return shown.length > 0 ? [{ lines: shown }, ...more] : []
}

export function firstWarnings(messages: readonly string[], most: number): Block[] {
  const [shown, more] = firstOf(messages, most, 'warning')
  return [...shown.map((warning) => ({ warning })), ...more]
}

/** Blocks under a heading, or nothing if there are none. */
export const section = (heading: string, blocks: readonly Block[]): Block[] =>
  blocks.length > 0 ? [{ heading }, ...blocks] : []

/** As much of `blocks` as takes `most` lines in a terminal. If that is not all, a last line says how to get the rest. */
export function withinLines(blocks: readonly Block[], most: number, remedy: string): Block[] {
  const kept: Block[] = []
  let left = most
  for (const block of blocks) {
    const rows = 'lines' in block ? block.lines.slice(0, Math.max(0, left)) : []
    left -= heightOf([block])
    if (left >= 0) kept.push(block)
    else if (rows.length > 0) kept.push({ lines: rows })
  }
  return left < 0 ? [...kept, { lines: [`… and ${plural(-left, 'more line')}; ${remedy}`] }] : kept
}

export const heightOf = (blocks: readonly Block[]): number =>
  blocks.reduce((lines, block) => lines + ('lines' in block ? block.lines : terminalLines([block])).length, 0)

export const toTerminal = (blocks: readonly Block[]): string => `${terminalLines(blocks).join('\n')}\n`

export function terminalLines(blocks: readonly Block[]): string[] {
  return blocks.flatMap((block, at) => {
    const previous = blocks[at - 1] ?? {}
    if ('heading' in block) return ['', `  ${kleur.bold(plain(block.heading))}`]
    if ('lines' in block) return block.lines.map((line) => line && `  ${plain(line)}`)
    if ('table' in block) return [...('heading' in previous ? [] : ['']), ...alignedRows(block.table)]
    const [first = '', ...rest] = block.warning.split('\n').map(plain)
    return [
      ...('warning' in previous ? [] : ['']),
      `  ${kleur.yellow('!')} ${first}`,
      ...rest.map((line) => `      ${line}`),
    ]
  })
}

/** The first column is a name, and the others are figures. */
function alignedRows(table: string[][]): string[] {
  const rows = table.map((row) =>
    row.map((cell, column) => (column === 0 ? shorten(plain(cell), NAME_WIDTH) : plain(cell))),
  )
  const widths = (rows[0] ?? []).map((_, column) =>
    rows.reduce((widest, row) => Math.max(widest, row[column]?.length ?? 0), 0),
  )
  return rows.map((row, at) => {
    const cells = row.map((cell, column) =>
      column === 0 ? cell.padEnd(widths[0] ?? 0) : cell.padStart(widths[column] ?? 0),
    )
    const line = `  ${cells.join('  ')}`.trimEnd()
    return at === 0 ? kleur.dim(line) : line
  })
}

/** Escapes what Markdown or GitHub would read as markup, a link, a mention or a formula. */
const markdownText = (text: string): string =>
  plain(text)
    .replace(/[\\`*_[\]|~#!]|\$(?!\d)|^[-+=]|(?<=^\d+)[.)]|:(?=\/\/|\w+:)|(?<=www)\./g, '\\$&')
    .replace(/[&<>]/g, (character) => ({ '&': '&amp;', '<': '&lt;', '>': '&gt;' })[character] ?? '')
    // GitHub looks for mentions and issue numbers in the text that Markdown gives, so a backslash does not stop it.
    .replace(/@|#(?=\d)/g, '$&&#8203;')

export function toMarkdown(blocks: readonly Block[]): string {
  const parts = blocks.map((block) => {
    if ('heading' in block) return `### ${markdownText(block.heading)}`
    if ('lines' in block)
      return block.lines.flatMap((line) => (line ? `- ${markdownText(line.trim())}` : [])).join('\n')
    if ('table' in block) {
      const [header = [], ...rows] = block.table.map((row) => row.map(markdownText))
      const alignment = header.map((_, column) => (column === 0 ? '---' : '--:'))
      return [header, alignment, ...rows].map((row) => `| ${row.join(' | ')} |`).join('\n')
    }
    const [first = '', ...rest] = block.warning.split('\n')
    return [`> **Warning:** ${markdownText(first)}`, ...rest.map((line) => `> ${markdownText(line)}`)].join('\n>\n')
  })
  return `${parts.filter(Boolean).join('\n\n')}\n`
}
