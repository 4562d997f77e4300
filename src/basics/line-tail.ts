import { closeSync, fstatSync, openSync, readSync } from 'node:fs'
import { codeOf } from './error.js'
import { onRealDisk } from './node-internals.js'

const NEWLINE = 0x0a

/** Follows a file of lines that other processes add to. */
export class LineTail {
  private offset = 0

  constructor(private readonly path: string) {}

  /** The lines that have come since the last look. One without its newline is still being written, or was torn. */
  *newLines(): Generator<string> {
    const bytes = onRealDisk(() => this.unread())
    let start = 0
    for (let end = bytes.indexOf(NEWLINE); end >= 0; end = bytes.indexOf(NEWLINE, start)) {
      this.offset += end + 1 - start
      if (end > start) yield bytes.toString('utf8', start, end)
      start = end + 1
    }
  }

  private unread(): Buffer {
    let descriptor: number
    try {
      descriptor = openSync(this.path, 'r')
    } catch (error) {
      if (codeOf(error) === 'ENOENT') return Buffer.alloc(0)
      throw error
    }
    try {
      const bytes = Buffer.allocUnsafe(Math.max(0, fstatSync(descriptor).size - this.offset))
      return bytes.subarray(0, readSync(descriptor, bytes, 0, bytes.length, this.offset))
    } finally {
      closeSync(descriptor)
    }
  }
}
