import { basename } from 'node:path'
import { type Place, type Script, scriptAt } from './scripts.js'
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
}

/** Stands for a program whose name the shell only works out as it runs. */
export const UNKNOWN_PROGRAM = 'a computed command'
/** Stands for the programs in a script that is too long or too deep to read. */
export const UNREAD_SCRIPT = 'a script past the limits'

interface Context extends Place {
  /** What the commands before this one have set. */
  assignments: string[] | null
  depth: number
}

const SHELLS = /^(sh|bash|dash|zsh|ksh|ash|fish|cmd)$/
/** These only start the program that follows them. */
const PREFIXES =
  /^(env|exec|eval|command|nohup|nice|time|timeout|sudo|xargs|stdbuf|setsid|unshare|if|then|else|elif|do|while|until|[{!])$/
/** The flags of those and of shells that take the next word as their value. */
const FLAG_WITH_VALUE =
  /^(env (-[uC]|--unset|--chdir)|timeout (-[sk]|--signal|--kill-after)|sudo -[ugD]|exec -a|xargs -[Id]|time -[fo])$/
const SHELL_FLAG_WITH_VALUE = /^[-+][a-z]*o$/i
const CLEARED_OPTIONS = 'NODE_OPTIONS='
const DEEPEST_SCRIPT = 3

export const isNode = (name: string): boolean => /^node(js)?[\d.-]*$/.test(name)
export const isShell = (name: string): boolean => SHELLS.test(name)

const nameOf = (file: string): string => basename(file).replace(/\.(exe|cmd|bat)$/i, '')

/** The programs behind a command, through shells, prefixes and shell scripts. */
export const programsOf = (words: string[], place: Place): Program[] =>
  programsIn(words, { ...place, assignments: [], depth: 0 })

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
  const script = isShell(name) ? undefined : scriptAt(written, context, true)
  const [runtime = name, ...flags] = interpreterOf(script?.text ?? '')
  // Node's flags decide whether it can load us, and a script may hold them in a variable.
  const args = isNode(runtime) && context.depth > 0 ? given.map((arg) => expand(arg, context.env)) : given
  const own = { name, runtime, args: [...flags, ...args], assignments }
  if (!isShell(runtime)) return [own]
  const run = script ? { script, args: given } : shellsWork(given, context)
  if (!run) return [{ ...own, readsInput: true }]
  const env = { ...context.env, ...positional(run.args) }
  return [own, ...programsInScript(run.script, { ...context, env, assignments })]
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

/** What a shell was told to run: the text after `-c`, or a script. With neither, it reads its input. */
function shellsWork(args: string[], place: Place): { script: Script | undefined; args: string[] } | undefined {
  const flagAt = args.findIndex((arg) => /^(-[a-z]*c|\/c)$/i.test(arg))
  if (flagAt >= 0) {
    const given = args[flagAt + 1] ?? ''
    const text = args[flagAt] === '/c' ? given.replace(/^"(.*)"$/s, '$1') : given
    return { script: { text, isOwn: true }, args: args.slice(flagAt + 3) }
  }
  const fileAt = args.findIndex((arg, at) => !/^[-+]/.test(arg) && !SHELL_FLAG_WITH_VALUE.test(args[at - 1] ?? ''))
  if (fileAt < 0 || args.slice(0, fileAt).some((arg) => /^-[a-z]*s[a-z]*$/.test(arg))) return undefined
  return { script: scriptAt(args[fileAt] as string, place), args: args.slice(fileAt + 1) }
}

const positional = (args: string[]) => ({ 1: args[0], '@': args.join(' '), '*': args.join(' ') })

function programsInScript(script: Script | undefined, outer: Context): Program[] {
  if (!script) return []
  const unread = script.isOwn ? [{ name: UNREAD_SCRIPT, runtime: UNREAD_SCRIPT, args: [], assignments: [] }] : []
  if (outer.depth === DEEPEST_SCRIPT) return unread
  const context = { ...outer, depth: outer.depth + 1 }
  const programs = commandsIn(script.text).flatMap((command) => {
    const words = command.map(({ text }) => text)
    const [first = '', ...rest] = words.slice(programAt(words))
    if (first === '.' || first === 'source') return programsInScript(scriptAt(rest[0] ?? '', context), context)
    if (first === 'unset' && rest.includes('NODE_OPTIONS')) assign(context, [CLEARED_OPTIONS])
    else if (first === 'export' || first === '') assign(context, words.filter(isAssignment))
    else return programsIn(words, context)
    return []
  })
  if (script.isCut) programs.push(...unread)
  // The system's wrappers compute the names of their own programs.
  return script.isOwn ? programs : programs.filter(({ name }) => name !== UNKNOWN_PROGRAM)
}

/** Makes assignments hold for the commands that follow. */
function assign(context: Context, assignments: string[]): void {
  context.assignments &&= [...context.assignments, ...assignments]
  for (const assignment of assignments) {
    const at = assignment.indexOf('=')
    context.env[assignment.slice(0, at)] = expand(assignment.slice(at + 1), context.env)
  }
}

/** The interpreter that a script's first line names, with its arguments. */
function interpreterOf(script: string): string[] {
  const words = /^#!(.*)/.exec(script)?.[1]?.trim().split(/\s+/) ?? []
  const [interpreter, ...flags] = words.slice(programAt(words))
  return interpreter === undefined ? [] : [nameOf(interpreter), ...flags]
}
