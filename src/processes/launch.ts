import { realpathSync } from 'node:fs'
import { basename, delimiter, join } from 'node:path'
import type { Environment } from '../basics/environment.js'
import { type Launch, onRealDisk } from '../basics/node-internals.js'
import { isHarmless } from './harmless.js'
import { isNode } from './inheritance.js'
import { envFilesIn, existingFile, keepingPreload, restrictsNode } from './node-options.js'
import { ignoresProxy, nameOf, type Program, programsOf, scriptOf } from './programs.js'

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
  /** Absent if no Node program in it is to load us. */
  preload?: { args: string[]; envFiles: string[]; ignored: string[]; mayBeWrapped: boolean }
}

/** `path` is absent for a name that is not on the `PATH`. */
type FoundProgram = Program & { path: string | undefined }

export function readLaunch(launch: Launch, env: Environment, ignored: readonly string[] = []): Reading {
  const args = keepingPreload(launch.args)
  const programs = programsOf([launch.file, ...args.slice(1)], ignored)
    .map((program) => ({ ...program, path: pathOf(program.file, launch, env) }))
    .filter(({ kind, file, path, args }) => kind !== 'other' || !isHarmless(nameOf(file), path, args))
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
  const reading = { name: main ? displayName(main, launch) : nameOf(launch.file), unknown }

  // An ignored script may still start a Node agent, whose calls must count.
  const mayBeWrapped = programs.some(({ file }) => !isNode(nameOf(file)))
  if (!canPreload || !(main || mayBeWrapped)) return reading
  const envFiles = programs.flatMap((program) => (program.kind === 'node' ? envFilesIn(program.args, launch) : []))
  const ignoredFiles = programs.flatMap(({ kind, file }) => (kind === 'ignored' ? file : []))
  return { ...reading, preload: { args, envFiles, ignored: ignoredFiles, mayBeWrapped } }
}

function pathOf(file: string, launch: Launch, { PATH = '/usr/bin:/bin' }: Environment): string | undefined {
  if (basename(file) !== file) return file
  const candidates = PATH.split(delimiter).map((folder) => join(folder, file))
  return candidates.find((path) => existingFile(path, launch))
}

/** Whether it is the Node that runs us, or one that only prints its version, and so loads nothing. */
function isKnownNode({ kind, path, args, isAfterProfile }: FoundProgram): boolean {
  if (kind !== 'node') return false
  if (/^(-v|--version)$/.test(args.join(' '))) return true
  if (isAfterProfile) return false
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
