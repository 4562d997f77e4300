import { elapsed, sleep, wallTime } from '../basics/clock.js'
import type { RawRecord } from '../domain/raw.js'
import { tokenSum } from '../domain/tokens.js'
import type { Reservation } from '../journal/facts.js'
import type { ModelRequest } from '../wire/request.js'
import type { Attribution } from './attribution.js'
import type { Budget } from './budget.js'
import type { Execution } from './execution.js'
import { ExpectedUsage } from './expected-usage.js'
import { meterOf } from './meter.js'
import type { Passage } from './pace.js'

const LOOK_EVERY_MS = 10

/** The end of each execution's queue for each model. Only the first of a queue holds a turn, so executions alternate. */
const queues = new WeakMap<Execution, Map<string | null, Promise<void>>>()

/** The shortest time that a call of this process has taken from being let go to leaving, which no call can avoid. */
let usualLagMs: number | undefined

/** One live call's place under `rateLimit`, and under limits on tokens and dollars while other calls are under way. */
export class CallTurn {
  private readonly execution: Execution
  private readonly budget: Budget | undefined
  private readonly expected: ExpectedUsage
  private reserved: Reservation | undefined
  private passage: Passage | undefined
  private waitingSince: number | undefined
  private letGoAt = 0

  /** Gives nothing if no limit can hold the call back. `hadItsTurn` is for a server's call that passes on a request. */
  static for(
    attribution: Attribution,
    request: ModelRequest,
    model: string | null,
    hadItsTurn: boolean,
  ): CallTurn | undefined {
    const { execution } = attribution.session
    const { books, budget, plan } = execution
    const holdMs = hadItsTurn ? 0 : execution.retryHoldMs(request)
    if (!books.pace && !books.cap && !budget?.limitsSpend && !plan.sharedLimit && holdMs <= 0) return undefined
    return new CallTurn(attribution, model, request, hadItsTurn, wallTime() + holdMs)
  }

  private constructor(
    { session, rivals }: Attribution,
    private readonly model: string | null,
    request: ModelRequest,
    private readonly hadItsTurn: boolean,
    /** An experiment spreads the retries of requests that met a 429. */
    private readonly heldUntil: number,
  ) {
    this.execution = session.execution
    this.budget = session.isJudging || rivals.length > 0 ? undefined : this.execution.budget
    this.expected = new ExpectedUsage(model, request)
  }

  get waitedMs(): number | undefined {
    return this.waitingSince && elapsed(this.waitingSince, this.letGoAt)
  }

  /** Its test ran out of time, or was interrupted, while it waited. */
  get isTooLate(): boolean {
    return this.waitingSince !== undefined && this.execution.wasCutShort && !this.execution.stop
  }

  /** What the call counts for while it is under way. */
  get reservation(): Reservation | undefined {
    return this.reserved
  }

  /**
   * Calls `tryToGo` when the call may leave or must be refused, which is mostly at once. That returns false if another
   * process took the room first. Gives the function that gives up.
   */
  wait(tryToGo: () => boolean): () => void {
    const go = () => {
      this.letGoAt = wallTime()
      return tryToGo()
    }
    const queue = queues.get(this.execution) ?? new Map<string | null, Promise<void>>()
    const ahead = this.hadItsTurn ? undefined : queue.get(this.model)
    const steps = this.steps(go)
    const first = ahead ? undefined : steps.next()
    if (first?.done) return () => {}

    this.waitingSince = wallTime()
    let gaveUp = false
    const follow = async () => {
      await (first ? sleep(first.value) : ahead)
      while (!gaveUp) {
        if (this.willBeRefused && go()) return
        const step = steps.next()
        if (step.done) return
        await sleep(step.value)
      }
    }
    const endWait = this.execution.beginWait()
    const gone = follow().finally(() => {
      endWait()
      if (queue.get(this.model) === gone) queue.delete(this.model)
    })
    if (!this.hadItsTurn) queues.set(this.execution, queue.set(this.model, gone))
    return () => {
      gaveUp = true
    }
  }

  /** For a call that cannot be held back. Later ones still make way for it. */
  skip(): void {
    this.reserve()
    this.findPassage()?.bookWithoutWaiting()
    this.letGoAt = wallTime()
  }

  /** Whether the calls under way leave no room for this one. */
  isCrowdedOut(): boolean {
    const { execution, reserved, budget } = this
    if (!reserved) return false
    return [budget, execution.plan.sharedLimit, execution.books.cap].some((limit) => limit?.crowdsOut(reserved))
  }

  /** The first byte is leaving. */
  sending(): void {
    // Loading a transport, a new connection or a busy machine can take longer than the gap to the next call.
    const lag = wallTime() - this.letGoAt
    this.passage?.leftLate(lag - (usualLagMs ?? 0))
    usualLagMs = Math.min(usualLagMs ?? lag, lag)
  }

  /** Takes the call's final records. One that was rejected or withdrawn has none. */
  ended(records: readonly RawRecord[] = []): void {
    const [first] = records
    if (first?.usage_gap) return
    if (first) this.expected.learn(first)
    this.passage?.used(records.reduce((sum, { tokens }) => sum + tokenSum(tokens), 0))
  }

  private get willBeRefused(): boolean {
    const { execution, budget } = this
    const { settings, cap } = execution.books
    if (execution.stop || this.isTooLate || settings.mode === 'plan' || cap?.stopReason()) return true
    return (budget?.turnsReached() ?? budget?.spendReached() ?? execution.plan.sharedLimit?.reached()) !== undefined
  }

  /** Yields how long to sleep. */
  private *steps(go: () => boolean): Generator<number, void> {
    if (this.willBeRefused && go()) return
    while (wallTime() < this.heldUntil) yield LOOK_EVERY_MS
    for (;;) {
      for (this.reserve(); this.isCrowdedOut(); this.reserve()) {
        yield LOOK_EVERY_MS
        for (const call of meterOf(this.execution).answering) call.chargeIfStalled()
      }
      yield* this.findPassage()?.waits ?? []
      if (go()) return
      yield LOOK_EVERY_MS
    }
  }

  private findPassage(): Passage | undefined {
    if (!this.hadItsTurn) this.passage = this.execution.books.pace?.passage(this.model, this.expected.tokens)
    return this.passage
  }

  private reserve(): void {
    const { books, plan } = this.execution
    if (books.cap || plan.sharedLimit || this.budget?.limitsSpend)
      this.reserved = this.expected.reservation(books.prices)
  }
}
