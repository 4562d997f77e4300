import { existsSync, readFileSync } from 'node:fs'
import { isAbsolute, join } from 'node:path'
import { bundlePath } from '../basics/bundles.js'
import type { Environment } from '../basics/environment.js'
import { type Launch, onRealDisk } from '../basics/node-internals.js'
import { shellWord } from '../basics/text.js'
import { INHERITANCE, type Inheritance } from './inheritance.js'
import { commandsIn, programAt } from './shell-line.js'

const NAME = 'NODE_OPTIONS='
const PRELOAD = 'preload.cjs'
const PERMISSION_MODEL = /(^|[\s="'])--(experimental-)?permission(?![\w-])/

const addedOptions = (): string => `--require ${JSON.stringify(bundlePath(PRELOAD))} `

export const dropsPreload = (assignment: string): boolean =>
  assignment.startsWith(NAME) && !/\$\{?NODE_OPTIONS\b/.test(assignment) && !assignment.includes(PRELOAD)

/** Whether a Node program would be stopped from reading our preload, and crash. */
export const restrictsNode = (args: string[], env: Environment): boolean =>
  [...args, env.NODE_OPTIONS ?? ''].some((text) => PERMISSION_MODEL.test(text))

/** Has the Node programs of a launch load us, and then their own options. */
export function addPreload(env: Environment, inheritance: Inheritance, envFiles: string[]): void {
  const added = addedOptions()
  const own = env.NODE_OPTIONS?.replace(added, '') ?? optionsIn(envFiles)
  env[INHERITANCE] = JSON.stringify({ ...inheritance, addedOptions: added, hadOptions: own !== undefined })
  env.NODE_OPTIONS = added + (own ?? '')
}

/** A file that a launch names, if it exists. `resolve` would ask for the working folder, which a test may have mocked. */
export function existingFile(file: string, { cwd }: Launch): string | undefined {
  const path = isAbsolute(file) || !cwd ? file : join(String(cwd), file)
  return onRealDisk(() => existsSync(path)) ? path : undefined
}

export const envFilesIn = (nodeArgs: string[], launch: Launch): string[] =>
  [...nodeArgs.join('\n').matchAll(/^--env-file(?:-if-exists)?[=\n](.*)/gm)].flatMap(
    ([, file = '']) => existingFile(file, launch) ?? [],
  )

/** Node reads `NODE_OPTIONS` from an `--env-file` only if the environment has none, and now it has ours. */
function optionsIn(envFiles: string[]): string | undefined {
  if (envFiles.length === 0) return undefined
  try {
    const text = onRealDisk(() => envFiles.map((path) => readFileSync(path, 'utf8')).join('\n'))
    return (process.getBuiltinModule('node:util').parseEnv(text) as Environment).NODE_OPTIONS
  } catch {
    // Node will say what is wrong with the file.
    return undefined
  }
}

/** A shell command that sets `NODE_OPTIONS`, as npm scripts do, would drop ours. */
export function keepingPreload(args: string[]): string[] {
  const [shell = '', flag, line] = args
  if (!/\b(ba|da|z)?sh$/.test(shell) || flag !== '-c' || !line?.includes(NAME)) return args
  const settings = (commandsIn(line) ?? []).flatMap((command) => {
    const at = programAt(command.map((word) => word.text))
    return command[at]?.text === 'export' ? command : command.slice(0, at)
  })
  let changed = line
  for (const { text, at } of settings.reverse()) {
    if (!line.startsWith(NAME, at) || !dropsPreload(text)) continue
    changed = changed.slice(0, at + NAME.length) + shellWord(addedOptions()) + changed.slice(at + NAME.length)
  }
  return args.with(2, changed)
}
