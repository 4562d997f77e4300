import { basename, isAbsolute, join } from 'node:path'
import type { Environment } from '../basics/environment.js'
import { INHERITANCE, isNode } from './inheritance.js'
import { dropsPreload } from './node-options.js'
import { commandsIn, programAt } from './shell-line.js'

/** One program that a launch starts, as far as its command line shows. */
export interface Program {
  /** As it is written. */
  file: string
  args: string[]
  /** An `altered` one is given variables that keep our preload out, or that decide which program it is. */
  kind: 'ignored' | 'node' | 'altered' | 'other'
  /** Its shell may first read a file such as `.profile`, which can replace `NODE_OPTIONS`. */
  isAfterProfile?: boolean
}

const SHELL = /^(ba|da|z|k|a)?sh$/
const INTERPRETER = /^(python|pypy|ruby|perl|php|bun|deno|tsx|ts-node|Rscript|julia|lua|pwsh)[\d.]*$/
/** `node --run` hands a script of package.json to a shell, and loads no preload that would see it. */
const RUNS_PACKAGE_SCRIPT = /^(-\S* )*--run[ =]/
/** Without variables, globs, braces or a tilde, which a shell would expand to something that we cannot know. */
const PLAIN_PATH = /^[^$*?{~]*$/
/** An assignment that changes which program runs, or whether it loads us. `export $SETTINGS` can be one too. */
const DECISIVE_VARIABLE = new RegExp(`^(((CD)?PATH|${INHERITANCE})=|\\$)`)

export const nameOf = (file: string): string => basename(file).replace(/\.(exe|cmd|bat)$/i, '')

/** The programs behind a command. A shell is one itself, unless a glance at its line shows all that it starts. */
export function programsOf(words: readonly string[], ignored: readonly string[]): Program[] {
  const start = programAt(words)
  const [file, ...args] = words.slice(start)
  const assignments = file === 'export' ? args : words.slice(0, start)
  const isAltered = assignments.some((each) => dropsPreload(each) || DECISIVE_VARIABLE.test(each))
  if (file === undefined) return isAltered ? [{ file: 'sh', args, kind: 'altered' }] : []
  const as = (kind: Program['kind']) => [{ file, args, kind }]

  if (isIgnored(file, args, ignored)) return as('ignored')
  if (isAltered) return as('altered')
  if (isNode(nameOf(file)) || file === process.execPath)
    return as(RUNS_PACKAGE_SCRIPT.test(args.join(' ')) ? 'other' : 'node')
  const commands = plainCommandsOf(file, args)
  if (!commands) return as('other')
  const programs = commands.flatMap((command) => programsOf(command, ignored))
  // Even without -l, zsh reads .zshenv, and bash reads BASH_ENV or, if its input is a socket, .bashrc.
  const readsProfile = /^(ba|z)sh$/.test(nameOf(file)) || args[0]?.includes('l')
  return readsProfile ? programs.map((program) => ({ ...program, isAfterProfile: true })) : programs
}

/** The commands of a shell that is given a plain line. */
function plainCommandsOf(file: string, args: string[]): string[][] | undefined {
  const line = lineOf(nameOf(file), args)
  const commands = line === undefined ? undefined : commandsIn(line)?.map((words) => words.map(({ text }) => text))
  return commands?.every(isSettled) ? commands : undefined
}

/** A variable can name any program, and put any command into the line of an inner shell. */
function isSettled(words: string[]): boolean {
  const [file = '', ...args] = words.slice(programAt(words))
  return PLAIN_PATH.test(file) && !(SHELL.test(nameOf(file)) && args.some((arg) => arg.includes('$')))
}

/** Each `cd` may or may not take effect, and so doubles the folders. */
const MOST_MOVES = 4

/** The folders that a launch's programs may run in, from where it starts, or nothing if a glance does not show them. */
export function foldersOf(programs: Program[], { CDPATH }: Environment): string[] | undefined {
  const moves = programs.filter(({ file }) => file === 'cd').map(({ args }) => args.join(' '))
  const isPlain = (to: string) => /^[^-]/.test(to) && PLAIN_PATH.test(to) && !CDPATH
  if (moves.length > MOST_MOVES || !moves.every(isPlain)) return undefined
  let folders = ['.']
  for (const to of moves) folders = folders.flatMap((from) => [from, isAbsolute(to) ? to : join(from, to)])
  return folders
}

function lineOf(name: string, args: string[]): string | undefined {
  if (SHELL.test(name)) return /^-[el]*c$/.test(args[0] ?? '') ? args[1] : undefined
  // This is how Node starts a shell on Windows, where a backslash escapes nothing.
  const isCmd = name === 'cmd' && args.slice(0, 3).join(' ') === '/d /s /c'
  return isCmd ? args[3]?.slice(1, -1).replaceAll('\\', '/') : undefined
}

/** The user names a program, a script, or the start of a command line. */
function isIgnored(file: string, args: string[], ignored: readonly string[]): boolean {
  if (ignored.length === 0) return false
  const name = nameOf(file)
  const line = `${[name, ...args].join(' ')} `
  const script = interpretedBy(name, args)
  const names = [file, name, script, script && basename(script)]
  return ignored.some(
    (entry) =>
      line.startsWith(`${entry} `) || names.includes(entry) || (!entry.includes(' ') && basename(entry) === name),
  )
}

/** The script of an interpreter. Another program's argument may be a file that an agent works on, or a prompt. */
function interpretedBy(name: string, args: string[]): string | undefined {
  const at = args.findIndex((arg) => !arg.startsWith('-'))
  const isLine = args.slice(0, at).some((flag) => /^-\w*c/.test(flag))
  return (SHELL.test(name) || isNode(name) || INTERPRETER.test(name)) && !isLine ? args[at] : undefined
}

/** The script that a shell or Node is given, if it is plain to see. */
export function scriptOf({ file, args }: Program): string | undefined {
  const [first] = args
  if (SHELL.test(nameOf(file))) return first?.startsWith('-') ? undefined : first
  return isNode(nameOf(file)) ? args.find((arg) => /\.[cm]?js$/.test(arg)) : undefined
}

const IGNORES_PROXY =
  /(^|[\s/"'])(java|mvnw?|gradlew?|kotlin|scala|sbt|docker|podman|nerdctl|finch|kubectl|apptainer)\b/

/** Java and containers pay no heed to the proxy's variables, so only a base URL shows that they are watched. */
export const ignoresProxy = ({ file, args }: Program): boolean =>
  IGNORES_PROXY.test(SHELL.test(nameOf(file)) ? args.join(' ') : nameOf(file))
