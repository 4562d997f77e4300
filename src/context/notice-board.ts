import { existsSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { onRealDisk } from '../basics/node-internals.js'

const DRAFT = '.draft'

/**
 * Small notes that the processes of a run leave for one another, such as who is sending from a port. A header would
 * change what the suite sends. A note that cannot be left or read counts as absent.
 */
export class NoticeBoard {
  constructor(private readonly folder: () => string | undefined) {}

  post(name: string, note: unknown): void {
    this.attempt(name, (path) => {
      writeFileSync(path + DRAFT, JSON.stringify(note))
      renameSync(path + DRAFT, path)
    })
  }

  read<Note>(name: string): Note | undefined {
    return this.attempt(name, (path) => (existsSync(path) ? JSON.parse(readFileSync(path, 'utf8')) : undefined))
  }

  /** The notes whose names begin with `prefix`. */
  readAll<Note>(prefix: string): Note[] {
    const names = this.attempt('', (folder) => readdirSync(folder)) ?? []
    return names.flatMap((name) => (name.startsWith(prefix) && !name.endsWith(DRAFT) && this.read<Note>(name)) || [])
  }

  remove(name: string): void {
    this.attempt(name, (path) => rmSync(path, { force: true }))
  }

  private attempt<T>(name: string, action: (path: string) => T): T | undefined {
    const folder = this.folder()
    try {
      return folder === undefined ? undefined : onRealDisk(() => action(join(folder, name)))
    } catch {
      return undefined
    }
  }
}
