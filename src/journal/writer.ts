import { closeSync, existsSync, openSync, writeSync } from 'node:fs'
import { join } from 'node:path'
import { type Fact, JOURNAL_SUFFIX, type Journal, OPEN_MARKER } from './facts.js'

/** Appends synchronously, so that a fact outlives a killed process. A test file with no usage writes nothing. */
export class JournalWriter implements Journal {
  /** Lines that the disk refused. They travel with the test file's result instead. */
  unsaved = ''
  private queue: Fact[] = []
  private descriptor: number | undefined
  private readonly path: string
  private readonly marker: string

  constructor(
    folder: string,
    name: string,
    private opening: Fact | undefined,
  ) {
    this.path = join(folder, name + JOURNAL_SUFFIX)
    this.marker = join(folder, OPEN_MARKER)
  }

  add(fact: Fact): void {
    if (this.opening) this.queue.push(this.opening)
    this.opening = undefined
    this.queue.push(fact)
  }

  flush(): void {
    if (this.queue.length === 0) return
    const line = `${JSON.stringify(this.queue)}\n`
    this.queue = []
    if (this.unsaved || !this.append(line)) this.unsaved += line
  }

  isOpen(): boolean {
    // A forked worker is disconnected when the main process is killed.
    return process.connected !== false && existsSync(this.marker)
  }

  /** A call that outlives the file opens the journal again. */
  close(): void {
    this.flush()
    if (this.descriptor !== undefined) closeSync(this.descriptor)
    this.descriptor = undefined
  }

  private append(line: string): boolean {
    try {
      this.descriptor ??= openSync(this.path, 'a')
      return writeSync(this.descriptor, line) === Buffer.byteLength(line)
    } catch {
      return false
    }
  }
}
