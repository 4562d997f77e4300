import { appendFileSync, existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { codeOf } from '../basics/error.js'
import { packExchanges, Unpacker } from './block-table.js'
import { checkSize } from './recording-file.js'
import type { Exchange } from './recording-schema.js'

/** One request of an execution. A later line about the same request replaces the earlier one. */
export interface Spooled {
  /** Unique in the execution. */
  call: string
  startedAt: number
  /** Absent while it is under way. */
  endedAt?: number
  /** Of a live request, without its secrets. */
  route?: string
  exchange?: Exchange
  /** A server of the suite's own made calls for it. It is `false` for any other request that was no call. */
  passedOn?: boolean
  /** It was answered by the recorded exchange with this index. */
  played?: number
  /** With `played`: how many exchanges the recording has that could be played. */
  playable?: number
}

/** Where every process of a run notes the requests of each execution, so that none of them is held in memory. */
export class Spool {
  private hasFolder = false

  constructor(private readonly folder: string) {}

  /** `written` has the ids of the blocks that earlier lines of the execution hold, and gets those of this one. */
  add(execution: string, line: Spooled, written: Set<string>): void {
    const blocks: Record<string, unknown> = {}
    const [exchange] = packExchanges(line.exchange ? [line.exchange] : [], (id, block) => {
      if (!written.has(id)) blocks[id] = block
    })
    appendFileSync(this.pathOf(execution), `${JSON.stringify({ ...line, exchange, blocks })}\n`)
    for (const id of Object.keys(blocks)) written.add(id)
  }

  size(execution: string): number {
    return statSync(join(this.folder, execution), { throwIfNoEntry: false })?.size ?? 0
  }

  /** The requests in the order in which they started, as far as the bytes from `start` to `end` tell of them. */
  read(execution: string, start: number, end: number): Spooled[] {
    checkSize(end)
    const bytes = readFileSync(join(this.folder, execution))
    const linesIn = (from: number, to: number): (Spooled & { blocks: unknown })[] =>
      bytes
        .toString('utf8', from, to)
        .split('\n')
        .slice(0, -1)
        .map((line) => JSON.parse(line))
    const lines = linesIn(start, end)
    const unpacker = new Unpacker()
    for (const { blocks } of [...linesIn(0, start), ...lines]) unpacker.add(blocks)
    const calls = [...new Map(lines.map((line) => [line.call, line])).values()].filter(
      ({ passedOn }) => passedOn !== false,
    )
    for (const call of calls) call.exchange &&= (unpacker.unpack([call.exchange]) as Exchange[])[0]
    return calls.sort((a, b) => a.startedAt - b.startedAt)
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
    return existsSync(join(this.folder, name))
  }

  private pathOf(name: string): string {
    if (!this.hasFolder) mkdirSync(this.folder, { recursive: true })
    this.hasFolder = true
    return join(this.folder, name)
  }
}
