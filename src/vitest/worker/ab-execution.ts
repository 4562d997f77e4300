import type { TestContext } from 'vitest'
import { after } from '../../basics/clock.js'
import type { Execution } from '../../meter/execution.js'
import type { Verdict } from '../../meter/outcome.js'
import type { Trial } from '../../stats/measures.js'
import type { Slot } from '../../stats/schedule.js'
import type { AbContext } from './ab-options.js'
import type { Definition } from './ab-run.js'
import { ExecutionTimeout } from './failure.js'
import { runtime } from './fixture.js'
import type { TestRun } from './test-run.js'
import { createUsage } from './usage.js'

export type Result = Trial & { error?: unknown }

class Skip extends Error {}

/** One execution of an `ab`, from set-up to teardown. */
export class AbExecution {
  /** What the meter holds of it. */
  readonly metered: Execution
  /** What was thrown, and what `expect.soft` found. */
  readonly errors: unknown[] = []
  private readonly controller = new AbortController()
  private readonly context: AbContext<unknown, unknown>
  private giveUpOnStep: ((error: unknown) => void) | undefined

  constructor(
    private readonly test: TestRun,
    private readonly outer: TestContext,
    private readonly definition: Definition,
    private readonly slot: Slot,
    private readonly timeout: number,
  ) {
    this.metered = test.openSide(slot.side, slot.repetition, slot.case)
    this.context = {
      usage: createUsage(runtime, this.metered.root),
      side: slot.side,
      case: slot.case,
      input: slot.case === undefined ? undefined : definition.inputs?.get(slot.case),
      repetition: this.metered.plan.position.repetition,
      state: undefined,
      signal: this.controller.signal,
      skip(note) {
        throw new Skip(note)
      },
      get expect() {
        return outer.expect
      },
      task: outer.task,
    }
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
        if (!context.signal.aborted) await body(value, context)
        else if (gaveUpOnSetup) await options.teardown?.(value, context)
      }),
    )
    // A set-up that finishes after its timeout tears down by itself.
    gaveUpOnSetup = !prepared
    if (prepared && options.teardown) await this.step(() => options.teardown?.(value, context))

    const error = this.errors.find((each) => !(each instanceof Skip))
    const { classification, failure } = this.test.closeSide(metered, this.verdict(), error)
    const scores = { ...metered.scores }
    return { side: slot.side, case: slot.case, classification, failure, scores, error: metered.stop?.error ?? error }
  }

  cancel(reason: unknown): void {
    this.giveUpOnStep?.(reason)
  }

  private verdict(): Verdict {
    if (this.outer.signal.aborted) return 'interrupted'
    if (this.errors.length === 0) return 'passed'
    return this.errors.every((each) => each instanceof Skip) ? 'skipped' : 'failed'
  }

  /** Runs `action` in this execution's context, until it ends, times out or is cancelled. */
  private async step(action: () => unknown): Promise<void> {
    const { timeout } = this
    const timeOut = () =>
      this.cancel(new ExecutionTimeout(`The execution timed out in ${timeout}ms. Give ab a longer timeout.`))
    const cancelTimer = timeout > 0 ? after(timeout, timeOut) : undefined
    try {
      await new Promise((resolve, reject) => {
        this.giveUpOnStep = reject
        Promise.resolve(runtime.scopes.run({ session: this.metered.root }, action)).then(resolve, reject)
      })
    } catch (error) {
      this.errors.push(error === undefined ? new Error('The execution was rejected with no reason') : error)
      this.controller.abort(error)
    } finally {
      cancelTimer?.()
    }
  }
}
