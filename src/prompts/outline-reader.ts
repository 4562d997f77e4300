import { join } from 'node:path'
import { LineTail } from '../basics/line-tail.js'
import { decodeList } from './list-delta.js'
import { type BlockOutline, OUTLINE_SUFFIX, type Outline, type OutlineLine } from './outline.js'

interface FileState {
  tail: LineTail
  blocks: BlockOutline[]
  outlines: Outline[]
  damaged?: boolean
}

/** Reads the outlines of a run, whichever process wrote them. */
export class OutlineReader {
  private readonly files = new Map<string, FileState>()

  constructor(readonly folder: string) {}

  get(key: string): Outline | undefined {
    const [name = '', number] = key.split('-')
    const file = this.files.get(name) ?? {
      tail: new LineTail(join(this.folder, name + OUTLINE_SUFFIX)),
      blocks: [],
      outlines: [],
    }
    this.files.set(name, file)
    if (Number(number) >= file.outlines.length && !file.damaged) this.readOn(name, file)
    return file.outlines[Number(number)]
  }

  private readOn(name: string, file: FileState): void {
    try {
      for (const text of file.tail.newLines()) {
        const line: OutlineLine = JSON.parse(text)
        const { number, added, base, steps, session, ...facts } = line
        for (const block of added) file.blocks.push(block)
        const blocks = decodeList(steps, file.outlines[base ?? -1]?.blocks ?? [], file.blocks)
        file.outlines[number] = { ...facts, session: `${name}-${session}`, blocks }
      }
    } catch {
      // The calls from here on lose their breakdown, and nothing else.
      file.damaged = true
    }
  }
}
