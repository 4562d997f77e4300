import { wallTime } from '../../basics/clock.js'
import type { Scope } from '../../context/host.js'
import type { Execution, ExecutionPlan, Session } from '../../meter/execution.js'
import type { Times } from '../../meter/execution-clock.js'
import type { TestResult } from '../../meter/outcome.js'

/** What an attempt needs of its test. */
interface AttemptedTest {
  open(plan: ExecutionPlan): Execution
  close(execution: Execution, result: TestResult, error: unknown): unknown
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
  private result: TestResult | undefined
  private error: unknown

  constructor(
    private readonly test: AttemptedTest,
    readonly plan: ExecutionPlan,
  ) {
    plan.times = this
  }

  get session(): Session {
    return this.open().root
  }

  open(): Execution {
    if (this.opened) return this.opened
    this.opened = this.test.open(this.plan)
    if (this.result) this.test.close(this.opened, this.result, this.error)
    return this.opened
  }

  get isOver(): boolean {
    return this.result !== undefined
  }

  stopClock(): void {
    if (this.opened) this.opened.stopClock()
    else this.endedAt ??= wallTime()
  }

  /** `error` is the one that made it fail. */
  end(result: TestResult, error: unknown): void {
    this.stopClock()
    this.result = result
    this.error = error
    if (this.opened) this.test.close(this.opened, result, error)
  }
}
