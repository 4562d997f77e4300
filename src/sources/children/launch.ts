import { basename, resolve } from 'node:path'
import { fromPairs, toPairs } from '../../basics/environment.js'
import type { Launch } from '../../basics/node-internals.js'
import type { Settings } from '../../model/options.js'
import { inputReader, isNode, isShell, type Program, programsOf } from './command-line.js'
import type { Inheritance } from './inheritance.js'
import { addPreload, keepingPreload } from './node-options.js'
import { type Place, scriptAt } from './scripts.js'
import { canCallModels, isIgnored, restrictsNode, suspectAmong } from './suspects.js'
import { replaceKeys } from './vendor-variables.js'

export interface PreparedLaunch {
  /** Its program or, if that is Node, its script. */
  name: string
  /** Absent if its Node programs do not load us. */
  inheritance: Inheritance | undefined
  /** The first of its programs that may call a model unseen. */
  suspect: string | undefined
  /** For a shell that takes its commands from its input: the same among those, for a starter that can see them. */
  suspectInInput?(commands: string): string | undefined
}

/** Changes a launch so that the Node programs in it load us, and says what stays unmetered. */
export function prepareLaunch(
  launch: Launch,
  settings: Settings,
  inherit: () => Inheritance | undefined,
): PreparedLaunch {
  const env = fromPairs(launch.envPairs)
  if (settings.mode === 'replay' || settings.mode === 'plan') replaceKeys(env)

  const args = keepingPreload(launch.args)
  const cwd = resolve(String(launch.cwd ?? ''))
  const place = { cwd, start: cwd, env, root: settings.root }
  const programs = programsOf([launch.file, ...args.slice(1)], place)
  const watched = withoutIgnored(programs, settings.ignoreProcesses)
  const canPreload = !restrictsNode(programs, env)
  const suspect = suspectAmong(watched, env, canPreload)?.name

  const inheritance = watched.length > 0 && canPreload ? inherit() : undefined
  if (inheritance) {
    addPreload(place, programs, inheritance)
    launch.args = args
  }
  launch.envPairs = toPairs(env)
  const name = displayName(programs, place)
  if (watched.length === 0 || !givesInputToShell(args, programs)) return { name, inheritance, suspect }
  const read = inputReader(place)
  const suspectInInput = (commands: string) => {
    const given = read(commands).filter((program) => !isIgnored(program, settings.ignoreProcesses))
    return suspectAmong(given, env, canPreload)?.name
  }
  return { name, inheritance, suspect, suspectInInput }
}

/** Whether all that a launch does is to start a shell that reads the launch's own input. */
function givesInputToShell([, flag, text = '']: string[], programs: Program[]): boolean {
  const isBehindShell = programs.length === 2 && flag === '-c' && !/[|<;&]/.test(text)
  return programs.at(-1)?.readsInput === true && (programs.length === 1 || isBehindShell)
}

function displayName(programs: Program[], place: Place): string {
  const main = programs.find(canCallModels) ?? programs.findLast(({ name }) => !isShell(name)) ?? programs[0]
  if (!main || !isNode(main.name)) return main?.name ?? ''
  // An argument that only looks like a script could be a prompt.
  const script = main.args.find((arg) => /\.[cm]?js$/.test(arg) && scriptAt(arg, place))
  return script ? basename(script) : main.name
}

/** A shell counts as ignored if the user named it, or all that it runs. */
function withoutIgnored(programs: Program[], ignored: string[] | undefined): Program[] {
  const [first, ...inner] = programs
  if (!first || isIgnored(first, ignored)) return []
  const rest = inner.filter((program) => !isIgnored(program, ignored))
  return inner.length > 0 && rest.length === 0 ? [] : [first, ...rest]
}
