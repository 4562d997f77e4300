import type { Writable } from 'node:stream'
import { override } from '../../basics/patch.js'

/** A longer line is data, and is read in pieces. */
const LONGEST_LINE = 64 * 1024

/** Shows `read` the commands that are written to a shell, in whole lines, before the shell gets them. */
export function watchShellInput(input: Writable, read: (commands: string) => void): void {
  let unfinished = ''
  for (const method of ['write', 'end'] as const) {
    override(input, method, (send, args) => {
      const [chunk] = args
      const isData = typeof chunk === 'string' || ArrayBuffer.isView(chunk)
      const text = unfinished + (isData ? Buffer.from(chunk as string).toString() : '')
      const takesAll = method === 'end' || text.length > LONGEST_LINE
      const whole = takesAll ? text.length : text.lastIndexOf('\n') + 1
      unfinished = text.slice(whole)
      if (whole > 0) read(text.slice(0, whole))
      return send(args)
    })
  }
}
