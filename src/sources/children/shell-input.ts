import { override } from '../../basics/patch.js'
import { hereDocumentIn } from './shell-text.js'

/** A longer line is data, and is read in pieces. */
const LONGEST_LINE = 64 * 1024

/** Shows `read` the commands that are written to a shell, in whole lines, before the shell gets them. */
export function watchShellInput(input: object, methods: string[], read: (commands: string) => void): void {
  const lines = new CommandLines()
  for (const method of methods) {
    override(input as Record<string, unknown>, method, (send, args) => {
      const [chunk] = args
      const isData = typeof chunk === 'string' || ArrayBuffer.isView(chunk)
      const commands = lines.take(isData ? Buffer.from(chunk as string).toString() : '', method === 'end')
      if (commands) read(commands)
      return send(args)
    })
  }
}

class CommandLines {
  private unfinished = ''
  /** The word that ends the here-document that is being written. */
  private endOfDocument: string | undefined

  take(piece: string, isLast: boolean): string {
    // A terminal's lines end in a carriage return.
    const lines = (this.unfinished + piece).split(/[\r\n]/)
    const goesOn = !isLast && (lines.at(-1) ?? '').length <= LONGEST_LINE
    this.unfinished = goesOn ? (lines.pop() ?? '') : ''
    return lines.filter((line) => this.isCommand(line)).join('\n')
  }

  private isCommand(line: string): boolean {
    if (this.endOfDocument === undefined) {
      this.endOfDocument = hereDocumentIn(line)
      return true
    }
    if (line.trim() === this.endOfDocument) this.endOfDocument = undefined
    return false
  }
}
