import type { Environment } from '../../basics/environment.js'

// Enough of a shell's grammar to tell which programs a text starts. It is a reading, and runs nothing.

export interface Word {
  /** Without its quotes. */
  text: string
  /** Where it begins in the shell's text, unless it is inside another word. */
  at?: number
}

const COMMENT = /(?<=^|\s)#[^\n]*/
const WORD = /(?:"(?:[^"\\]|\\.)*"|'[^']*'|\\[^\n]|[^\s;&|()`"'\\])+/
const TOKEN = new RegExp(`${COMMENT.source}|\\\\\\n|(${WORD.source})|([;&|()\`\\n])`, 'gs')
const HERE_DOCUMENT = /(?<!<)(<<-?[ \t]*['"\\]?(\w+)[^\n]*\n)(.*?^\t*\2$)/gms
const VARIABLE = /\$(?:(\w+|[@*])|\{(\w+|[@*])(?::?[-=]([^{}]*))?\})/g

export const isAssignment = (word: string): boolean => /^\w+=/.test(word)

/** Text in which `<<` is neither quoted, in a comment nor in a sum. */
const PLAIN_START = /^(?:[^'"#<(\\]|"[^"\\]*"|'[^']*')*/
const OPENS_DOCUMENT = new RegExp(`${PLAIN_START.source}<<-?[ \\t]*(['"]?)([a-z_]\\w*)\\1(?=$|[\\s;&|>])`, 'i')

/** The word that will end the here-document which a line surely opens. A wrong guess would hide all later commands. */
export const hereDocumentIn = (line: string): string | undefined => OPENS_DOCUMENT.exec(line)?.[2]

export function commandsIn(text: string): Word[][] {
  const commands: Word[][] = []
  let current: Word[] = []
  let pipelineStart = 0
  /** For each open bracket, the command that goes on after it. */
  const interrupted: Word[][] = []
  const code = text.replace(HERE_DOCUMENT, (_, opening, _name, body) => opening + ' '.repeat(body.length))
  for (const { 1: word, 2: separator, index: at } of code.matchAll(TOKEN)) {
    if (word !== undefined) {
      current.push({ text: word.replace(/["']/g, ''), at })
      // A command can also hide in double quotes.
      for (const [, inner = ''] of word.matchAll(/\$\(([^()]*)\)/g)) commands.push(wordsOf(inner))
    }
    if (separator === undefined) continue
    if (separator === '(') interrupted.push(current.at(-1)?.text.endsWith('$') ? current.splice(0) : [])
    commands.push(current)
    // What a bracket closes without having opened are the labels of a `case`.
    if (separator === ')' && interrupted.length === 0) commands.length = pipelineStart
    current = separator === ')' ? (interrupted.pop() ?? []) : []
    if (separator !== '|') pipelineStart = commands.length
  }
  return [...commands, current].filter((command) => command.length > 0)
}

const wordsOf = (text: string): Word[] => text.split(/\s+/).map((word) => ({ text: word }))

/** Puts in the values that are known, and leaves other variables as they are written. */
export const expand = (word: string, variables: Environment): string =>
  word.replace(VARIABLE, (whole, bare, braced, fallback) => variables[bare ?? braced] || (fallback ?? whole))
