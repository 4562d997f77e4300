// Reads a shell's command line only if a glance settles what it starts: plain commands, joined by `&&`, `||`, `;`, `&`
// or `|`, with quotes and redirections. https://pubs.opengroup.org/onlinepubs/9799919799/utilities/V3_chap02.html

export interface Word {
  /** Without its quotes. Variables stay as they are written. */
  text: string
  /** Where it begins in the line. */
  at: number
}

const VARIABLE = /\$(?:\{\w+\}|(?![({['"]))/.source
const ESCAPED = /\\[^\n]/.source
const DOUBLE_QUOTED = `"(?:[^"\\\\$\`]|${ESCAPED}|${VARIABLE})*"`
const WORD = `(?!#)(?:[^\\s;&|<>()\`"'\\\\$]|'[^']*'|${DOUBLE_QUOTED}|${ESCAPED}|${VARIABLE})+`
const REDIRECTION = `\\d?(?:>>?|<|>&)[ \\t]*${WORD}`
const TOKEN = new RegExp(`[ \\t]+|${REDIRECTION}|(${WORD})|([;&|\\n])`, 'gy')
const QUOTING = /'([^']*)'|"((?:[^"\\]|\\.)*)"|\\(.)/gs

/** The first words of compound commands. */
const KEYWORD = /^(if|for|while|until|case|select|function|coproc|\[\[|[{!])$/

/** The words of each command, or nothing if the line is not plain. */
export function commandsIn(line: string): Word[][] | undefined {
  const commands: Word[][] = [[]]
  let end = 0
  for (const { 0: token, 1: word, 2: separator, index: at } of line.matchAll(TOKEN)) {
    if (word) commands.at(-1)?.push({ text: word.replace(QUOTING, '$1$2$3'), at })
    if (separator) commands.push([])
    end = at + token.length
  }
  const isPlain = end === line.length && !commands.some(([first]) => KEYWORD.test(first?.text ?? ''))
  return isPlain ? commands.filter((words) => words.length > 0) : undefined
}

const isAssignment = (word: string): boolean => /^\w+=/.test(word)

/** Without flags, these only start the program that follows them. */
const PREFIX = /^(\/usr\/bin\/)?(env|exec|nice|nohup|time)$/

/** How many words come before a command's program: assignments and prefixes. */
export function programAt(words: readonly string[]): number {
  let at = 0
  for (;;) {
    const [word = '', next = '-'] = [words[at], words[at + 1]]
    if (isAssignment(word) || (PREFIX.test(word) && !next.startsWith('-'))) at++
    else if (word === 'timeout' && /^[\d.]+[smh]?$/.test(next)) at += 2
    else return at
  }
}
