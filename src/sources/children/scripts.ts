import { closeSync, openSync, readSync, statSync } from 'node:fs'
import { basename, delimiter, relative, resolve } from 'node:path'
import type { Environment } from '../../basics/environment.js'
import { onRealDisk } from '../../basics/node-internals.js'

/** Where a command runs. */
export interface Place {
  cwd: string
  env: Environment
}

export interface Script {
  /** Its start. */
  text: string
  /** It is the project's own, and not the system's or a dependency's. */
  isOwn: boolean
  /** It is longer than what is read. */
  isCut?: boolean
}

const SCRIPT_BYTES = 64 * 1024

/** An `executable` script is looked for on the PATH, and must begin with `#!`. */
export function scriptAt(file: string, { cwd, env }: Place, executable = false): Script | undefined {
  const folders = executable && basename(file) === file ? (env.PATH ?? '').split(delimiter) : ['']
  try {
    return onRealDisk(() => {
      const found = folders.map((folder) => resolve(cwd, folder, file)).find(isFile)
      if (!found || (executable && startOf(found, 2) !== '#!')) return undefined
      const isOwn = !/^\.\.|node_modules/.test(relative(cwd, found))
      return { text: startOf(found, SCRIPT_BYTES), isOwn, isCut: statSync(found).size > SCRIPT_BYTES }
    })
  } catch {
    return undefined
  }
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
