import {
  closeSync,
  constants,
  copyFileSync,
  mkdirSync,
  openSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs'
import { dirname } from 'node:path'
import { block } from './clock.js'
import { codeOf, InputError, messageOf } from './error.js'
import { inMebibytes } from './limits.js'
import { randomName } from './originals.js'

export function readText(path: string, maxBytes: number): string {
  try {
    const stats = statSync(path)
    if (!stats.isFile()) throw new Error('this is not a file')
    if (stats.size > maxBytes) throw new Error(`the file is larger than the limit of ${inMebibytes(maxBytes)}`)
    return new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(path))
  } catch (error) {
    const causes: Record<string, string> = {
      ENOENT: 'no such file',
      ERR_ENCODING_INVALID_ENCODED_DATA: 'the file is not UTF-8 text; save it as UTF-8',
    }
    throw new InputError(`${path}: ${causes[codeOf(error) ?? ''] ?? messageOf(error)}`)
  }
}

export function parseJson(text: string, path: string): unknown {
  try {
    return JSON.parse(text)
  } catch (error) {
    const cause = messageOf(error).replace(/\s+/g, ' ')
    const position = /at position (\d+)/.exec(cause)?.[1]
    const line = position ? `:${text.slice(0, Number(position)).split('\n').length}` : ''
    throw new InputError(`${path}${line}: the JSON is invalid or cut short (${cause})`)
  }
}

/** A file's bytes, or its text whole or in pieces. */
export type Content = string | Uint8Array | Iterable<string>

export function writeAtomically(path: string, content: Content): void {
  replaceFile(path, (draft) => {
    const descriptor = openSync(draft, 'w')
    try {
      const pieces = typeof content === 'string' || ArrayBuffer.isView(content) ? [content] : content
      for (const piece of pieces) writeFileSync(descriptor, piece)
    } finally {
      closeSync(descriptor)
    }
  })
}

export const copyAtomically = (source: string, path: string): void =>
  replaceFile(path, (draft) => copyFileSync(source, draft, constants.COPYFILE_FICLONE))

/** Readers see the old file or the new one, never a part. */
function replaceFile(path: string, write: (draft: string) => void): void {
  const draft = `${path}.${randomName()}.tmp`
  mkdirSync(dirname(path), { recursive: true })
  try {
    write(draft)
    renamePatiently(draft, path)
  } catch (error) {
    rmSync(draft, { force: true })
    throw error
  }
}

const DISCARD_TRIES = 3

/**
 * Deletes a folder that a run's processes wrote to. One that outlives the run can add a file while the folder is
 * being emptied, which is no fault of the run's. If it keeps doing so, the folder stays with only such files.
 */
export function discardFolder(path: string): void {
  for (let tries = 0; tries < DISCARD_TRIES; tries++) {
    try {
      rmSync(path, { recursive: true, force: true })
      return
    } catch (error) {
      if (codeOf(error) !== 'ENOTEMPTY') throw error
    }
  }
}

const IN_USE = ['EPERM', 'EACCES', 'EBUSY']
const RETRIES_MS = [10, 40, 150, 400, 1400]

/** Windows refuses to rename while another program, such as a virus scanner or one of our readers, has the file open. */
export function renamePatiently(from: string, to: string, platform = process.platform, rename = renameSync): void {
  for (const wait of platform === 'win32' ? RETRIES_MS : []) {
    try {
      rename(from, to)
      return
    } catch (error) {
      if (!IN_USE.includes(codeOf(error) ?? '')) throw error
      block(wait)
    }
  }
  rename(from, to)
}
