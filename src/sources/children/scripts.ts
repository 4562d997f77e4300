import { closeSync, openSync, readSync, statSync } from 'node:fs'
import { basename, delimiter, resolve, sep } from 'node:path'
import type { Environment } from '../../basics/environment.js'
import { onRealDisk } from '../../basics/node-internals.js'

/** Where a command runs. */
export interface Place {
  cwd: string
  env: Environment
  /** Where the launch began. We do not follow every `cd` rightly, so a script is looked for there too. */
  start?: string
  /** The project's folder. */
  root?: string
}

export interface Script {
  /** Without its folder. */
  name: string
  /** Its start. */
  text: string
  /** It is the project's own, and not the system's or a dependency's. */
  isOwn: boolean
  /** It is longer than what is read, or was not found. */
  hasUnreadPart?: boolean
  /** It is no script after all. */
  isCompiled?: boolean
}

const SCRIPT_BYTES = 64 * 1024

const BYTES_THAT_SHOW_A_BINARY = 64

/** An `executable` script is looked for on the PATH. */
export function scriptAt(file: string, place: Place, executable = false): Script | undefined {
  const isOnPath = executable && basename(file) === file
  const folders = isOnPath ? (place.env.PATH ?? '').split(delimiter) : ['', place.start ?? '']
  try {
    return onRealDisk(() => {
      const found = folders.map((folder) => resolve(place.cwd, folder, file)).find(isFile)
      if (!found) return undefined
      const name = basename(found)
      if (startOf(found, BYTES_THAT_SHOW_A_BINARY).includes('\0'))
        return { name, text: '', isOwn: false, isCompiled: true }
      const hasUnreadPart = statSync(found).size > SCRIPT_BYTES
      return { name, text: startOf(found, SCRIPT_BYTES), isOwn: isOwn(found, place), hasUnreadPart }
    })
  } catch {
    return undefined
  }
}

function isOwn(path: string, { cwd, start = cwd, root }: Place): boolean {
  const folders = [root || start, start, process.getBuiltinModule('node:os').tmpdir()]
  const holder = folders.map((folder) => resolve(folder) + sep).find((folder) => path.startsWith(folder))
  return holder !== undefined && !path.includes('node_modules', holder.length)
}

const isFile = (path: string): boolean => statSync(path, { throwIfNoEntry: false })?.isFile() === true

function startOf(path: string, length: number): string {
  const descriptor = openSync(path, 'r')
  try {
    const bytes = Buffer.allocUnsafe(length)
    return bytes.toString('utf8', 0, readSync(descriptor, bytes))
  } finally {
    closeSync(descriptor)
  }
}
