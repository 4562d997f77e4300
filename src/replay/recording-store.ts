import { existsSync, readdirSync, rmSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { compareText } from '../basics/text.js'
import { type RecordedExecution, type Recording, readRecording, writeRecording } from './recording-file.js'
import { fileName } from './recording-path.js'

/** Past this size, writing a file again after each execution would take time that grows with their square. */
const REWRITE_BYTES = 256 * 1024
const PARTS = '.parts'

type Slot = Pick<RecordedExecution, 'side' | 'repetition'>
export type Heading = Omit<Recording, 'executions'>

const keyOf = ({ side, repetition }: Slot): string => JSON.stringify([side, repetition])

/**
 * The recording of one test or case. An execution is on disk as soon as it ends, so that a killed run loses none.
 * Beside a large file it waits as a part of its own, until the parts are joined to the file.
 */
export class RecordingStore {
  readonly path: string
  private readonly parts: string
  private cached: { version: string; slots: Map<string, RecordedExecution> } | undefined

  constructor(
    private readonly paths: [path: string, ...earlier: string[]],
    private readonly heading: Heading,
  ) {
    this.path = paths[0]
    this.parts = this.path + PARTS
  }

  /** It throws if the recording is damaged. */
  read(slot: Slot): RecordedExecution | undefined {
    const part = this.partOf(slot)
    return existsSync(part) ? readRecording(part).executions[0] : this.slots().get(keyOf(slot))
  }

  /** Recording again is the way to mend a damaged file, such as one with a merge conflict. */
  readToReplace(slot: Slot): RecordedExecution | undefined {
    return unlessDamaged(() => this.read(slot))
  }

  write(execution: RecordedExecution): void {
    const size = statSync(this.path, { throwIfNoEntry: false })?.size ?? 0
    if (size < REWRITE_BYTES || this.holdsOnly(execution)) this.rewrite([execution])
    else writeRecording(this.partOf(execution), { ...this.heading, executions: [execution] })
  }

  joinParts(): void {
    if (existsSync(this.parts)) this.rewrite([])
  }

  private holdsOnly(slot: Slot): boolean {
    const slots = unlessDamaged(() => this.slots())
    return slots?.size === 1 && slots.has(keyOf(slot))
  }

  private rewrite(latest: RecordedExecution[]): void {
    const slots = new Map(unlessDamaged(() => this.slots()))
    const names = existsSync(this.parts) ? readdirSync(this.parts).filter((name) => name.endsWith('.json')) : []
    const waiting = names.flatMap((name) => unlessDamaged(() => readRecording(join(this.parts, name)).executions) ?? [])
    for (const execution of [...waiting, ...latest]) slots.set(keyOf(execution), execution)
    writeRecording(this.path, { ...this.heading, executions: [...slots.values()].sort(inOrder) })
    this.cached = undefined
    const outdated = [this.parts, ...this.paths.slice(1)].filter((path) => existsSync(path))
    for (const path of outdated) rmSync(path, { recursive: true, force: true })
  }

  private slots(): Map<string, RecordedExecution> {
    const path = this.paths.find((each) => existsSync(each))
    if (!path) return new Map()
    // Another process may have written it since.
    const { ino, mtimeMs, size } = statSync(path)
    const version = `${ino} ${mtimeMs} ${size}`
    if (this.cached?.version !== version) {
      this.cached = { version, slots: new Map(readRecording(path).executions.map((each) => [keyOf(each), each])) }
    }
    return this.cached.slots
  }

  private partOf(slot: Slot): string {
    return join(this.parts, `${fileName(keyOf(slot))}.json`)
  }
}

/** Executions end in any order, and a file should not change for that. */
function inOrder(a: Slot, b: Slot): number {
  if (a.side === b.side) return a.repetition - b.repetition
  return compareText(a.side ?? '', b.side ?? '')
}

function unlessDamaged<T>(read: () => T): T | undefined {
  try {
    return read()
  } catch {
    return undefined
  }
}
