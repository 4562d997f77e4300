import { basename, resolve } from 'node:path'
import { type Place, type Script, scriptAt } from './scripts.js'
import { shellsWork } from './shell-arguments.js'
import { commandsIn, expand, isAssignment } from './shell-text.js'

/** One program that a launch would start. */
export interface Program {
  /** Without its folder or `.exe`. */
  name: string
  /** What really runs it: its own name, or for a script that of its interpreter. */
  runtime: string
  args: string[]
  /** Variables that the command line sets for it, or `null` if it clears the environment. */
  assignments: string[] | null
  /** It is a shell that takes its commands from its input. */
  readsInput?: boolean
  /** It is a script that we cannot find, or that is too long or too deep to read. */
  isUnread?: boolean
}

/** Stands for a program whose name the shell only works out as it runs. */
export const UNKNOWN_PROGRAM = 'a computed command'

interface Context extends Place {
  /** What the commands before this one have set. */
  assignments: string[] | null
  depth: number
}

const SHELLS = /^(sh|bash|dash|zsh|ksh|ash|fish|cmd)$/
/** These only start the program that follows them. */
const PREFIXES =
  /^(env|exec|command|nohup|nice|time|timeout|sudo|xargs|stdbuf|setsid|unshare|if|then|else|elif|do|while|until|[{!])$/
/** The flags of those that take the next word as their value. */
const FLAG_WITH_VALUE =
  /^(env (-[uC]|--unset|--chdir)|timeout (-[sk]|--signal|--kill-after)|sudo -[ugD]|exec -a|xargs -[Id]|time -[fo])$/
/** Not every word with a slash: redirections and sums reach us as commands too. */
const LOOKS_LIKE_A_PATH = /^(\.{0,2}|~|\$.+)\/|^[\w-]+\/.*\.sh$/
const CLEARED_OPTIONS = 'NODE_OPTIONS='
const DEEPEST_SCRIPT = 3

export const isNode = (name: string): boolean => /^node(js)?[\d.-]*$/.test(name)
export const isShell = (name: string): boolean => SHELLS.test(name)

const nameOf = (file: string): string => basename(file).replace(/\.(exe|cmd|bat)$/i, '')

/** The programs behind a command, through shells, prefixes and shell scripts. */
export const programsOf = (words: string[], place: Place): Program[] =>
  programsIn(words, { ...place, assignments: [], depth: 0 })

/** Gives a function that reads what is written to one shell, and remembers its folder and its variables. */
export function inputReader(place: Place): (commands: string) => Program[] {
  const context: Context = { ...place, env: { ...place.env }, assignments: [], depth: 1 }
  return (commands) => programsInText(commands, context)
}

function programsIn(words: string[], context: Context): Program[] {
  const preamble = words.slice(0, programAt(words))
  const [written, ...given] = words.slice(preamble.length)
  if (written === undefined || /^command -[vV]$/.test(preamble.slice(-2).join(' '))) return []
  const assignments = assignmentsAfter(preamble, context.assignments)
  const expanded = context.depth > 0 ? expand(written, context.env) : written
  if (expanded !== written && !expanded.includes('$')) {
    return programsIn([...expanded.trim().split(/\s+/), ...given], { ...context, assignments })
  }

  const name = nameOf(written).includes('$') && context.depth > 0 ? UNKNOWN_PROGRAM : nameOf(written)
  if (name === 'eval')
    return programsInScript({ name, text: given.join(' '), isOwn: true }, { ...context, assignments })
  const script = isShell(name) ? undefined : scriptAt(pathIn(written, context), context, true)
  const [runtime = name, ...flags] = interpreterOf(script)
  // Node's flags decide whether it can load us, and a script may hold them in a variable.
  const args = isNode(runtime) && context.depth > 0 ? given.map((arg) => expand(arg, context.env)) : given
  const own = { name, runtime, args: [...flags, ...args], assignments }
  // An earlier command may be about to write it.
  const isMissing = !script && context.depth > 0 && LOOKS_LIKE_A_PATH.test(written) && !isShell(name) && !isNode(name)
  if (isMissing) return [own, { ...own, isUnread: true }]
  if (!isShell(runtime)) return [own]

  const inner = (text: Script, words: string[]) =>
    programsInScript(text, { ...context, env: { ...context.env, ...positional(words) }, assignments })
  if (script) return [own, ...inner(script, given)]
  const work = shellsWork(name, given)
  if (work.from === 'input') return [{ ...own, readsInput: true }]
  const text = work.from === 'text' ? { name, text: work.source, isOwn: true } : fileAt(work.source, context)
  return [own, ...inner(text, work.args)]
}

const pathIn = (word: string, { env }: Place): string => expand(word.replace(/^~(?=\/|$)/, '$HOME'), env)

function fileAt(word: string, place: Place): Script {
  return scriptAt(pathIn(word, place), place) ?? { name: basename(word), text: '', isOwn: true, hasUnreadPart: true }
}

/** How many words come before the program: assignments, prefixes, and their flags and numbers. */
export function programAt(words: string[]): number {
  let prefix: string | undefined
  for (const [at, word] of words.entries()) {
    const isValue = FLAG_WITH_VALUE.test(`${prefix} ${words[at - 1]}`)
    if (isValue || isAssignment(word) || (prefix && /^(-|[\d.]+[smh]?$)/.test(word))) continue
    if (!PREFIXES.test(nameOf(word))) return at
    prefix = nameOf(word)
  }
  return words.length
}

function assignmentsAfter(preamble: string[], before: string[] | null): string[] | null {
  const envFlags = /\benv (.*)/s.exec(preamble.join(' '))?.[1] ?? ''
  if (before === null || /(^| )(-i|--ignore-environment|-)( |$)/.test(envFlags)) return null
  const unsets = /(-u|--unset)[ =]?NODE_OPTIONS\b/.test(envFlags) ? [CLEARED_OPTIONS] : []
  return [...before, ...unsets, ...preamble.filter(isAssignment)]
}

const positional = (args: string[]) => ({ 1: args[0], '@': args.join(' '), '*': args.join(' ') })

function programsInScript(script: Script, outer: Context): Program[] {
  const isTooDeep = outer.depth === DEEPEST_SCRIPT
  const programs = isTooDeep ? [] : programsInText(script.text, { ...outer, depth: outer.depth + 1 })
  if (isTooDeep || script.hasUnreadPart) {
    programs.push({ name: script.name, runtime: 'sh', args: [], assignments: outer.assignments, isUnread: true })
  }
  // The system's wrappers compute the names and the paths of their own programs.
  return script.isOwn ? programs : programs.filter(({ name, isUnread }) => name !== UNKNOWN_PROGRAM && !isUnread)
}

/** The commands change `context`, as they would their shell. */
function programsInText(text: string, context: Context): Program[] {
  return commandsIn(text).flatMap((command) => {
    const words = command.map((word) => word.text)
    const [first = '', ...rest] = words.slice(programAt(words))
    if (first === '.' || first === 'source') return programsInScript(fileAt(rest[0] ?? '', context), context)
    if (first === 'cd' || first === 'pushd') context.cwd = resolve(context.cwd, pathIn(rest.at(-1) ?? '~', context))
    else if (first === 'unset' && rest.includes('NODE_OPTIONS')) assign(context, [CLEARED_OPTIONS])
    else if (first === 'export' || first === '') assign(context, words.filter(isAssignment))
    else return programsIn(words, context)
    return []
  })
}

/** Makes assignments hold for the commands that follow. */
function assign(context: Context, assignments: string[]): void {
  context.assignments &&= [...context.assignments, ...assignments]
  for (const assignment of assignments) {
    const at = assignment.indexOf('=')
    context.env[assignment.slice(0, at)] = expand(assignment.slice(at + 1), context.env)
  }
}

/** The interpreter that a script's first line names, with its arguments. Without such a line, a shell runs it. */
function interpreterOf(script: Script | undefined): string[] {
  if (!script || script.isCompiled) return []
  const words = /^#!(.*)/.exec(script.text)?.[1]?.trim().split(/\s+/) ?? ['sh']
  const [interpreter, ...flags] = words.slice(programAt(words))
  return interpreter === undefined ? [] : [nameOf(interpreter), ...flags]
}
