import { realpathSync } from 'node:fs'
import { basename, delimiter, isAbsolute, join } from 'node:path'
import type { Environment } from '../basics/environment.js'
import { type Launch, onRealDisk } from '../basics/node-internals.js'
import { isHarmless } from './harmless.js'
import { isNode } from './inheritance.js'
import { envFilesIn, existingFile, keepingPreload, restrictsNode } from './node-options.js'
import { foldersOf, ignoresProxy, nameOf, type Program, programsOf, scriptOf } from './programs.js'

/** A program that counts as unmetered until it loads us, or sends a model call through the gateway. */
export interface UnknownProgram {
  /** As it is written. */
  file: string
  /** Its own name or, if it is Node or a shell, its script's. */
  name: string
  ignoresProxy: boolean
  /** It is called `node`, but may not load us: version managers put a script there, and a profile may drop our preload. */
  isOtherNode: boolean
}

/** What a launch's command line shows. */
export interface Reading {
  /** That of its main program. */
  name: string
  unknown: UnknownProgram[]
  /** It has an unknown or ignored program, whose requests to the suite's servers will not say which test they are for. */
  hasStranger: boolean
  /** Absent if no Node program in it is to load us. */
  preload?: { args: string[]; envFiles: string[]; ignored: string[]; mayBeWrapped: boolean }
}

interface FoundProgram extends Program {
  /** Absent for a name that is not on the `PATH`. */
  path: string | undefined
  /** After a `cd`, a relative folder on the `PATH` may hold another program of its name. */
  mayBeShadowed?: boolean
}

/** A shell's own commands, which no file on the `PATH` can shadow. */
const BUILT_IN = /^(:|cd|exit|export)$/

export function readLaunch(launch: Launch, env: Environment, ignored: readonly string[] = []): Reading {
  const args = keepingPreload(launch.args)
  const written = programsOf([launch.file, ...args.slice(1)], ignored)
  const folders = foldersOf(written, env)
  const programs = written
    .map((program) => find(program, folders, launch, env))
    .filter((each) => !isKnownHarmless(each))
  const canPreload = !restrictsNode(args, env) && !ignored.includes('node')

  const watched = programs.filter(({ kind }) => kind !== 'ignored')
  const unknown = watched
    .filter((program) => !canPreload || !isKnownNode(program))
    .map((program) => ({
      file: program.file,
      name: displayName(program, launch),
      ignoresProxy: ignoresProxy(program),
      isOtherNode: canPreload && program.kind === 'node',
    }))
  const [main] = watched
  const hasStranger = unknown.length > 0 || watched.length < programs.length
  const reading = { name: main ? displayName(main, launch) : nameOf(launch.file), unknown, hasStranger }

  // An ignored script may still start a Node agent, whose calls must count.
  const mayBeWrapped = programs.some(({ file }) => !isNode(nameOf(file)))
  if (!canPreload || !(main || mayBeWrapped)) return reading
  const envFiles = programs.flatMap((program) => (program.kind === 'node' ? envFilesIn(program.args, launch) : []))
  const ignoredFiles = programs.flatMap(({ kind, file }) => (kind === 'ignored' ? file : []))
  return { ...reading, preload: { args, envFiles, ignored: ignoredFiles, mayBeWrapped } }
}

function find(program: Program, folders: string[] | undefined, launch: Launch, env: Environment): FoundProgram {
  const { file } = program
  if (basename(file) !== file) return { ...program, path: file }
  const candidates = (env.PATH ?? '/usr/bin:/bin').split(delimiter).map((folder) => join(folder, file))
  const path = candidates.find((each) => existingFile(each, launch))
  const earlier = path === undefined ? candidates : candidates.slice(0, candidates.indexOf(path))
  const mayExist = (relative: string) =>
    folders ? folders.some((folder) => existingFile(join(folder, relative), launch)) : !BUILT_IN.test(file)
  return { ...program, path, mayBeShadowed: earlier.some((each) => !isAbsolute(each) && mayExist(each)) }
}

const isKnownHarmless = ({ kind, file, path, args, mayBeShadowed }: FoundProgram): boolean =>
  kind === 'other' && !mayBeShadowed && isHarmless(nameOf(file), path, args)

/** Whether it is the Node that runs us, or one that only prints its version, and so loads nothing. */
function isKnownNode({ kind, path, args, isAfterProfile, mayBeShadowed }: FoundProgram): boolean {
  if (kind !== 'node') return false
  if (/^(-v|--version)$/.test(args.join(' '))) return true
  if (isAfterProfile || mayBeShadowed) return false
  if (path === process.execPath) return true
  try {
    return path?.startsWith('/') === true && onRealDisk(() => realpathSync.native(path)) === process.execPath
  } catch {
    return false
  }
}

/** This name goes into the evidence. An argument could be a prompt, so only that of an existing file is used. */
function displayName(program: FoundProgram, launch: Launch): string {
  const script = scriptOf(program)
  if (script && existingFile(script, launch)) return basename(script)
  return nameOf(program.path === undefined ? launch.file : program.file)
}
