import { join } from 'node:path'
import { AppendFile } from '../../basics/append-file.js'
import { sleep, wallTime } from '../../basics/clock.js'
import { tryParse } from '../../basics/json.js'
import { LineTail } from '../../basics/line-tail.js'
import type { Execution } from '../../meter/execution.js'
import type { Meter } from '../../meter/meter.js'
import { Lanes, lossOf } from './ab/lanes.js'

/** Tests at once in the whole run, from its first 429 on. */
const MOST_LANES = 16
const LOOK_EVERY_MS = 25
/** A worker that died never frees its lane, so lanes that show no life for this long hold nobody back. */
const SILENCE_MS = 30_000

type Event =
  | [kind: 'started', at: number]
  | [kind: 'ended', at: number, lostTo: string | null]
  | [kind: 'rejected', at: number, retryAfter: number | null]

/** The lanes of a comparison. All its workers add to one file of events, and each draws the same lanes from it. */
export class TurnLanes {
  private readonly file: AppendFile
  private readonly tail: LineTail
  private readonly holders = new Set<object>()
  private readonly rejected = new WeakSet<Execution>()
  private lanes: Lanes | undefined
  private lastEventAt = 0
  private hasRejections = false

  constructor(meter: Meter) {
    const path = join(meter.settings.runFolder ?? '', 'lanes')
    this.file = new AppendFile(path)
    this.tail = new LineTail(path)
    meter.rejectionListeners.add(({ execution }, { status, retry_after_ms = null }) => {
      if (status !== 429 || meter.settings.mode === 'replay') return
      this.rejected.add(execution)
      this.add(['rejected', wallTime(), retry_after_ms])
    })
  }

  /** Waits for a lane and takes it. Gives why waiting is of no use, if it is not. */
  async take(holder: object): Promise<string | undefined> {
    for (let wait = this.waitNow(); wait > 0 && !this.lanes?.hopeless; wait = this.waitNow()) {
      await sleep(Math.min(wait, LOOK_EVERY_MS))
    }
    this.holders.add(holder)
    this.add(['started', wallTime()])
    return this.lanes?.hopeless
  }

  /** Only an execution that got its answers shows what the vendor lets through. */
  free(holder: object, execution: Execution | undefined): void {
    if (!this.holders.delete(holder)) return
    const wasRejected = execution !== undefined && this.rejected.has(execution)
    const lostTo =
      (execution && lossOf(execution)) ?? execution?.outcome?.missing ?? (wasRejected ? 'vendor' : 'no_call')
    this.add(['ended', wallTime(), execution?.usedModel && !wasRejected ? null : lostTo])
  }

  private waitNow(): number {
    for (const line of this.tail.newLines()) {
      const event = tryParse(line) as Event | undefined
      if (event) this.apply(event)
    }
    const wait = (this.hasRejections && this.lanes?.waitAt(wallTime())) || 0
    return Number.isFinite(wait) || wallTime() - this.lastEventAt < SILENCE_MS ? wait : 0
  }

  private add(event: Event): void {
    try {
      this.file.append(`${JSON.stringify(event)}\n`)
    } catch {
      // The journal is on the same disk, and reports that it is full.
    }
  }

  private apply(event: Event): void {
    const [kind, at] = event
    this.lanes ??= new Lanes(MOST_LANES, at)
    this.lastEventAt = at
    this.hasRejections ||= kind === 'rejected'
    if (kind === 'started') this.lanes.started(at)
    else if (kind === 'ended') this.lanes.ended(event[2] ?? undefined)
    else this.lanes.rejected(at, event[2] ?? undefined)
  }
}
