import { after, elapsed, wallTime } from '../basics/clock.js'
import { randomName } from '../basics/originals.js'
import { type Span, timeCovered } from '../domain/spans.js'
import type { ClockChange, Pause, TimedOut } from '../journal/facts.js'
import { Deadline } from './deadline.js'

/** Another process can be killed in the middle of a wait, so its pauses end by themselves unless it renews them. */
const GUEST_PAUSE_MS = 1000

/** When an execution began and ended. Set-up and teardown lie outside its body, and are no part of its latency. */
export interface Times {
  readonly startedAt: number
  bodyBeganAt?: number | undefined
  bodyEndedAt?: number | undefined
  endedAt?: number | undefined
}

/** What a clock needs of its execution. */
export interface ClockOwner {
  readonly plan: { timeoutMs?: number; budgets: { max_seconds?: number }; isCopy?: boolean; times?: Times }
  /** Tells the other processes that work for it. */
  publishClock(change: ClockChange): void
  reachDeadline(): void
}

/**
 * The time of one execution: what counts against its timeout and `max_seconds`, and its latency. Judges and waits for
 * a turn are left out, and replayed calls count for as long as they really took.
 */
export class ExecutionClock {
  readonly times: Times
  /** Present under `max_seconds`. */
  readonly deadline: Deadline | undefined
  /** Hears that a replayed call has moved it forward. */
  onReplayed: (() => void) | undefined
  /** The start as the process that runs the execution saw it. */
  private countsFrom: number
  /** Those of every process, by their ids. They can overlap. */
  private pausesById: Map<string, Pause> | undefined
  /** When the replayed calls were really made. */
  private readonly recorded: Span[] = []
  private lacksRecordedTimes = false

  constructor(private readonly owner: ClockOwner) {
    this.times = owner.plan.times ?? { startedAt: wallTime() }
    this.countsFrom = this.times.startedAt
    if (owner.plan.budgets.max_seconds === undefined) return
    this.deadline = new Deadline(() => owner.reachDeadline())
    this.moveDeadline()
  }

  /** 0 is no limit. */
  limitMs(limit: TimedOut['limit']): number {
    const { timeoutMs = 0, budgets } = this.owner.plan
    return limit === 'timeout' ? timeoutMs : (budgets.max_seconds ?? 0) * 1000
  }

  /** Stops `max_seconds` and latency, and for a wait the timeout too. Gives the function that ends the pause. */
  pause(kind: Pause['kind']): () => void {
    const id = randomName()
    const from = wallTime()
    const lastUntil = (to: number | null) => this.change({ pause: { id, kind, from, to } })
    let cancelRenewal: (() => void) | undefined
    const renew = () => {
      lastUntil(wallTime() + GUEST_PAUSE_MS)
      cancelRenewal = after(GUEST_PAUSE_MS / 2, renew)
    }
    if (this.owner.plan.isCopy) renew()
    else lastUntil(null)
    return () => {
      cancelRenewal?.()
      lastUntil(wallTime())
    }
  }

  /** Takes the times that a recording has of a call, if it has any. */
  replayed({ started_at: from, duration_ms }: { started_at?: number; duration_ms?: number } = {}): void {
    this.change({ replayed: from === undefined || duration_ms === undefined ? null : { from, to: from + duration_ms } })
  }

  /** What another process needs for its copy of this clock. */
  history(): ClockChange[] {
    return [
      { countsFrom: this.countsFrom },
      ...this.pauses.map((pause) => ({ pause })),
      ...this.recorded.map((replayed) => ({ replayed })),
    ]
  }

  /** Takes in what this process or another has noted. */
  adopt(change: ClockChange): void {
    if ('countsFrom' in change) this.countsFrom = change.countsFrom
    else if ('pause' in change) {
      this.pausesById ??= new Map()
      this.pausesById.set(change.pause.id, change.pause)
    } else if (change.replayed) this.recorded.push(change.replayed)
    else this.lacksRecordedTimes = true
    this.moveDeadline()
    if ('replayed' in change) this.onReplayed?.()
  }

  get isJudging(): boolean {
    return this.pauses.some(({ kind, to }) => kind === 'judge' && to === null)
  }

  /** The time so far that counts against a timeout. */
  get timeoutMs(): number {
    const within = { from: this.times.startedAt, to: wallTime() }
    const waits = this.pauses.filter(({ kind }) => kind === 'wait')
    return within.to - within.from - timeCovered(waits, within) + timeCovered(this.recorded)
  }

  get durationMs(): number {
    return elapsed(this.times.startedAt, this.times.endedAt ?? wallTime())
  }

  /** What the agent's user would have waited. It is not known if a recording has no times. */
  latencyMs(alsoLeftOut: readonly Span[]): number | undefined {
    if (this.lacksRecordedTimes) return undefined
    const { startedAt, bodyBeganAt, bodyEndedAt, endedAt } = this.times
    const within = { from: bodyBeganAt ?? startedAt, to: bodyEndedAt ?? endedAt ?? wallTime() }
    const leftOut = timeCovered([...this.pauses, ...alsoLeftOut], within)
    return elapsed(within.from + leftOut, within.to + timeCovered(this.recorded))
  }

  private get pauses(): Pause[] {
    return this.pausesById ? [...this.pausesById.values()] : []
  }

  private change(change: ClockChange): void {
    this.owner.publishClock(change)
    this.adopt(change)
  }

  private moveDeadline(): void {
    if (!this.deadline || this.times.endedAt !== undefined) return
    const at = this.countsFrom + this.limitMs('max_seconds') + timeCovered(this.pauses) - timeCovered(this.recorded)
    // A pause whose end is not known covers all the time to come.
    this.deadline.moveTo(Number.isFinite(at) ? at : null)
  }
}
