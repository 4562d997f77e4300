import { appendFileSync, mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { codeOf } from '../basics/error.js'
import type { Result } from './recorder.js'
import { checkSize } from './recording-file.js'

/** One request of an execution. A later line about the same request adds to the earlier one. */
export interface Spooled {
  /** Unique in the run. */
  call: string
  startedAt: number
  route: string
  /** Absent while it is under way. */
  result?: Result | 'passed on'
  /** It was answered by the recorded exchange with this index. */
  played?: number
}

/** Where every process of a run notes the requests of each execution, so that none of them is held in memory. */
export class Spool {
  private hasFolder = false

  constructor(private readonly folder: string) {}

  add(execution: string, line: Spooled): void {
    appendFileSync(this.pathOf(execution), `${JSON.stringify(line)}\n`)
  }

  size(execution: string): number {
    return statSync(join(this.folder, execution), { throwIfNoEntry: false })?.size ?? 0
  }

  /** The requests in the order in which they started, as far as the bytes from `start` to `end` tell of them. */
  read(execution: string, start: number, end: number): Spooled[] {
    checkSize(end)
    const lines = readFileSync(join(this.folder, execution)).toString('utf8', start, end).split('\n').slice(0, -1)
    const calls = new Map(lines.map((line): Spooled => JSON.parse(line)).map((each) => [each.call, each]))
    return [...calls.values()].sort((a, b) => a.startedAt - b.startedAt)
  }

  /** True for only the first process that asks. */
  claim(name: string): boolean {
    try {
      writeFileSync(this.pathOf(name), '', { flag: 'wx' })
      return true
    } catch (error) {
      if (codeOf(error) === 'EEXIST') return false
      throw error
    }
  }

  isClaimed(name: string): boolean {
    return statSync(join(this.folder, name), { throwIfNoEntry: false }) !== undefined
  }

  private pathOf(name: string): string {
    if (!this.hasFolder) mkdirSync(this.folder, { recursive: true })
    this.hasFolder = true
    return join(this.folder, name)
  }
}
