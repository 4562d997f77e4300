import { wallTime } from '../../basics/clock.js'
import type { Scope } from '../../context/host.js'
import type { Execution, ExecutionPlan, Session } from '../../meter/execution.js'
import type { Times } from '../../meter/execution-clock.js'

/** What opens an attempt's execution. */
export interface Opener {
  open(plan: ExecutionPlan): Execution
}

/**
 * One run of a test's hooks and body, and the scope that they run in. Most tests call no model, so an attempt is only
 * a few readings of the clock until something asks for its session. That can be a call that comes after its end.
 */
export class Attempt implements Scope, Times {
  readonly startedAt = wallTime()
  bodyBeganAt: number | undefined
  bodyEndedAt: number | undefined
  endedAt: number | undefined
  /** Absent until it is asked for. */
  opened: Execution | undefined
  private hasPassed = false

  constructor(
    private readonly opener: Opener,
    readonly plan: ExecutionPlan,
  ) {
    plan.times = this
  }

  get session(): Session {
    return this.open().root
  }

  open(): Execution {
    if (this.opened) return this.opened
    this.opened = this.opener.open(this.plan)
    if (this.hasPassed) this.opened.end('passed')
    return this.opened
  }

  get isOver(): boolean {
    return this.hasPassed || this.opened?.outcome !== undefined
  }

  stopClock(): void {
    if (this.opened) this.opened.stopClock()
    else this.endedAt ??= wallTime()
  }

  /** Ends an attempt that was never opened. */
  pass(): void {
    this.stopClock()
    this.hasPassed = true
  }
}
