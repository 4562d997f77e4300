import { integer, plural } from '../basics/numbers.js'
import { markedWords } from './answers/changes.js'
import type { ChatTurn } from './answers/conversation.js'

/** How much of a text is shown. */
export interface Room {
  lines: number
  characters: number
}

export const WHOLE: Room = { lines: Infinity, characters: Infinity }

export const cutToFit = (text: string, room: Room): string =>
  text.slice(0, room.characters).split('\n').slice(0, room.lines).join('\n').toWellFormed()

/** The start of a text, and a note of how much is left out. */
export function excerpt(text: string, room: Room): string {
  const start = cutToFit(text, room)
  return start.length === text.length ? text : `${start} … (${integer(text.length - start.length)} more characters)`
}

/** A label, and its text on the lines below it, behind a bar so that no text can pass for a line of ours. */
export const quotedLines = (label: string, text: string, room: Room): string[] => [
  `${label}:`,
  ...excerpt(text, room)
    .split(/\r?\n/)
    .map((line) => `| ${line.replaceAll('\t', '  ')}`),
]

/** The room for texts that are seldom read in full, such as a system prompt. */
export const BACKGROUND: Room = { lines: 4, characters: 240 }

/** A tool's definition as it was first sent, which is seldom what a reader looks for. */
export const isDefinition = ({ kind, changes }: ChatTurn): boolean => kind === 'tools' && !changes

export function turnLines(turns: readonly ChatTurn[], room: Room): string[] {
  const folded = room === WHOLE ? [] : turns.filter(isDefinition)
  const lines = turns.flatMap((turn) => {
    const { kind, label, text, changes, result } = turn
    if (folded.length > 0 && isDefinition(turn)) return []
    if (changes) return quotedLines(label, markedWords(changes), room)
    const own = quotedLines(label, text, kind === 'system' && room !== WHOLE ? BACKGROUND : room)
    return result === undefined ? own : own.concat(quotedLines('result', result, room))
  })
  return folded.length > 0 ? [plural(folded.length, 'tool definition'), ...lines] : lines
}

export const indented = (lines: readonly string[], indent = '  '): string[] => lines.map((line) => indent + line)
