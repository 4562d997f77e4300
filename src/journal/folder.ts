import { existsSync, mkdirSync, rmSync, utimesSync, writeFileSync } from 'node:fs'
import { hostname } from 'node:os'
import { join } from 'node:path'
import { discardFolder, writeAtomically } from '../basics/files.js'
import type { RawRun } from '../domain/raw.js'
import type { Pricing, Run } from '../domain/schema.js'
import { OPEN_MARKER } from './facts.js'

export const HEADER = 'run.json'
const HEARTBEAT_MS = 20_000

/** Stands for the tests that run where no call can be seen. */
export type Unseen = Pick<RawRun, 'outside_tests' | 'warnings'>

export function addUnseen(raw: RawRun, unseen: Unseen | undefined): void {
  raw.warnings.unshift(...(unseen?.warnings ?? []))
  raw.outside_tests.push(...(unseen?.outside_tests ?? []))
}

export interface RunHeader {
  run: Run
  prices: Pricing | null
  unseen?: Unseen
  pid: number
  host: string
  processStart: number
}

/** The folder that holds a run's journals until its evidence is saved. */
export class JournalFolder {
  readonly path: string
  private readonly heartbeat: NodeJS.Timeout

  constructor(journals: string, run: Run, prices: Pricing | null, unseen?: Unseen) {
    this.path = join(journals, run.id)
    const header: RunHeader = {
      run,
      prices,
      unseen,
      pid: process.pid,
      host: hostname(),
      processStart: performance.timeOrigin,
    }
    mkdirSync(this.path, { recursive: true })
    writeFileSync(join(this.path, OPEN_MARKER), '')
    writeAtomically(join(this.path, HEADER), JSON.stringify(header))
    this.heartbeat = setInterval(() => {
      if (existsSync(this.path)) utimesSync(this.path, new Date(), new Date())
    }, HEARTBEAT_MS).unref()
  }

  /** From here on workers start no call. Each notes its call before it checks, so a last read misses none. */
  close(): void {
    clearInterval(this.heartbeat)
    rmSync(join(this.path, OPEN_MARKER), { force: true })
  }

  remove(): void {
    // The header goes first, so that nobody recovers a run from what is left of its folder.
    rmSync(join(this.path, HEADER), { force: true })
    discardFolder(this.path)
  }
}
