import type { TestContext } from 'vitest'
import { after, wallTime } from '../../../basics/clock.js'
import type { Outcome } from '../../../journal/facts.js'
import type { Execution } from '../../../meter/execution.js'
import type { TestResult } from '../../../meter/outcome.js'
import type { Slot } from '../../../search/terms.js'
import { createUsage } from '../../../usage/usage.js'
import type { TrialWithCalls } from '../../../verdicts/answer-cache.js'
import { wasCutOff } from '../../../verdicts/trial.js'
import { ExecutionTimeout, failureOf } from '../failure.js'
import { runtime } from '../fixture.js'
import type { SideTerms, TestRun } from '../test-run.js'
import type { AbContext, Definition } from './options.js'

export type Result = TrialWithCalls & { error?: unknown }

/** Keeps a timeout that is nearly up from spinning while a call waits for its turn. */
const SHORTEST_TIMER_MS = 5

class Skip extends Error {}

/** One execution of an `ab`, from set-up to teardown. */
export class AbExecution {
  /** What the meter holds of it. */
  readonly metered: Execution
  /** What was thrown, and what `expect.soft` found. */
  readonly errors: unknown[] = []
  private readonly controller = new AbortController()
  private readonly context: AbContext<unknown, unknown>
  /** Its code can learn of a timeout, and so stop waiting for its agent. */
  private knowsSignal = false
  private giveUpOnStep: ((error: unknown) => void) | undefined

  constructor(
    private readonly test: TestRun,
    private readonly outer: TestContext,
    private readonly definition: Definition,
    readonly slot: Slot,
    terms: SideTerms,
  ) {
    this.metered = test.openSide(slot, terms)
    const takeSignal = () => {
      this.knowsSignal = true
      return this.controller.signal
    }
    this.context = {
      usage: createUsage(runtime, this.metered.root),
      side: slot.side,
      case: slot.case,
      input: slot.case === undefined ? undefined : definition.inputs?.get(slot.case),
      repetition: this.metered.plan.position.repetition,
      state: undefined,
      get signal() {
        return takeSignal()
      },
      skip(note) {
        throw new Skip(note)
      },
      get expect() {
        return outer.expect
      },
      task: outer.task,
    }
    if (slot.case !== undefined) test.meter.profiler?.answers.question(this.metered, this.context.input)
  }

  /** It never throws. */
  async run(): Promise<Result> {
    const { context, metered, slot } = this
    const { options, body } = this.definition
    const value = options.sides[slot.side]
    let prepared = false
    let gaveUpOnSetup = false
    await this.step(() =>
      metered.run(async () => {
        if (options.setup) context.state = await options.setup(value, context as AbContext<undefined, unknown>)
        prepared = true
        if (!this.controller.signal.aborted) {
          metered.clock.times.bodyBeganAt = wallTime()
          await this.runBody(() => body(value, context))
        } else if (gaveUpOnSetup) await options.teardown?.(value, context)
      }),
    )
    metered.clock.times.bodyEndedAt = wallTime()
    // A set-up that finishes after its timeout tears down by itself.
    gaveUpOnSetup = !prepared
    if (prepared && options.teardown) await this.step(() => options.teardown?.(value, context))

    // A test that swallows the error of a bad score is still at fault.
    if (metered.badScore && this.errors.length === 0) this.errors.push(new TypeError(metered.badScore.message))
    const error = this.errors.find((each) => !(each instanceof Skip))
    const outcome = this.test.closeSide(metered, this.testResult(), error)
    return Object.assign(this.trialOf(outcome), { error: metered.stop?.error ?? error })
  }

  cancel(reason: unknown): void {
    this.giveUpOnStep?.(reason)
  }

  private async runBody(body: () => unknown): Promise<void> {
    try {
      await body()
      this.metered.bodyEnd = this.knowsSignal ? 'left' : 'waited'
    } catch (error) {
      // After any other error, such as that of a timer of its own, its agent may still be at work.
      const isAssertion = failureOf(error, this.test.meter.settings.root).failure.kind === 'assertion'
      this.metered.bodyEnd = isAssertion && !this.knowsSignal ? 'waited' : 'left'
      throw error
    }
  }

  private testResult(): TestResult {
    if (this.outer.signal.aborted) return 'interrupted'
    if (this.errors.length === 0) return 'passed'
    return this.errors.every((each) => each instanceof Skip) ? 'skipped' : 'failed'
  }

  private trialOf({ classification, failure, missing, latencyMs }: Outcome): TrialWithCalls {
    const { metered, slot } = this
    const records = metered.ownRecords()
    const { scores, ungraded, lower_is_better } = metered.grades
    return {
      side: slot.side,
      case: slot.case,
      repetition: slot.repetition,
      scores,
      ungraded,
      lower_is_better,
      classification,
      failure,
      missing,
      latency_ms: latencyMs,
      first_token_ms: records.find((record) => record.first_token_ms !== undefined)?.first_token_ms,
      replayed: records.length > 0 && records.every(({ origin }) => origin === 'replay'),
      // A call that is still under way mostly gets its counts later.
      cutOff: records.some((record) => record.usage_gap !== 'no_answer' && wasCutOff(record)),
      own: records,
    }
  }

  /** Cancels the step once it has had its time, and gives the function that stops watching. */
  private watchTimeout(): () => void {
    const { metered } = this
    const { timeoutMs = 0 } = metered.plan
    if (timeoutMs === 0) return () => {}
    const limit = metered.timeUsedMs + timeoutMs
    let cancelTimer: (() => void) | undefined
    // Waits for a turn put the moment off, and replayed calls bring it forward.
    const check = () => {
      cancelTimer?.()
      const left = limit - metered.timeUsedMs
      if (left <= 0) return this.cancel(new ExecutionTimeout(`The execution timed out in ${timeoutMs}ms`))
      cancelTimer = after(Math.max(left, SHORTEST_TIMER_MS), check)
    }
    metered.clock.onReplayed = check
    check()
    return () => {
      metered.clock.onReplayed = undefined
      cancelTimer?.()
    }
  }

  /** Runs `action` in this execution's context, until it ends, times out or is cancelled. */
  private async step(action: () => unknown): Promise<void> {
    const stopWatching = this.watchTimeout()
    try {
      await new Promise((resolve, reject) => {
        this.giveUpOnStep = reject
        Promise.resolve(runtime.scopes.run({ session: this.metered.root }, action)).then(resolve, reject)
      })
    } catch (error) {
      this.errors.push(error === undefined ? new Error('The execution was rejected with no reason') : error)
      this.controller.abort(error)
    } finally {
      stopWatching()
    }
  }
}
