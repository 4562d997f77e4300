import type { TestContext } from 'vitest'
import { messageOf } from '../../basics/error.js'
import { LIMITS } from '../../basics/limits.js'
import { integer } from '../../basics/numbers.js'
import type { StopCause } from '../../journal/facts.js'
import { timeoutFor } from '../../model/budgets.js'
import type { Experiment } from '../../model/schema.js'
import { failedGates } from '../../stats/gates.js'
import { bySide } from '../../stats/measures.js'
import { type Design, Schedule, type Slot } from '../../stats/schedule.js'
import { AbExecution, type Result } from './ab-execution.js'
import type { AnyBody, AnyOptions } from './ab-options.js'
import { catchSoftFailures } from './ab-soft.js'
import type { TestRun } from './test-run.js'

export interface Definition extends Omit<Design, 'repeat'> {
  options: AnyOptions
  body: AnyBody
  inputs: Map<string, unknown> | undefined
  concurrency: number
  inheritedTimeout: number
}

const DEFAULT_MARGIN = 0.05
const NO_TIMEOUT = 0

/** One attempt at an `ab` test: all its executions, and then its gates. */
export class AbRun {
  private readonly timeout: number
  private readonly rules: Omit<Experiment, 'planned'>
  private readonly schedule: Schedule
  private readonly open = new Set<AbExecution>()
  /** In the order of the schedule, whichever ended first. */
  private readonly results: Result[] = []
  private readonly scoreNames = new Set<string>()
  /** Why no further execution may start. */
  private interruption: { error: unknown } | undefined

  constructor(
    private readonly test: TestRun,
    private readonly context: TestContext,
    private readonly definition: Definition,
  ) {
    const { options, inheritedTimeout, sides, cases, stopEarly } = definition
    checkSize(sides.length * (cases?.length ?? 1) * test.repeat)
    this.timeout = timeoutOf(options.timeout, inheritedTimeout, test.budgets.max_seconds)
    const declared = Object.keys(options.sides)
    this.rules = {
      declared_sides: sides.length < declared.length ? declared : undefined,
      min_pass_rate: options.minPassRate ?? 1,
      min_score: options.minScore ?? {},
      rank_by: options.rankBy ?? null,
      margin: options.margin ?? DEFAULT_MARGIN,
    }
    this.schedule = new Schedule({ sides, cases, repeat: test.repeat, stopEarly }, this.rules)
  }

  async run(): Promise<void> {
    const { test, context } = this
    // One listener for all, since Node warns of a leak at eleven.
    const cancel = () => {
      for (const execution of this.open) execution.cancel(context.signal.reason)
    }
    context.signal.addEventListener('abort', cancel)
    const releaseSoftFailures = catchSoftFailures(test.task, this.open)
    try {
      for (const stage of this.schedule.stages(this.results)) {
        this.noteExperiment()
        await this.runStage(stage)
      }
    } finally {
      releaseSoftFailures()
      context.signal.removeEventListener('abort', cancel)
    }
    this.noteExperiment()
    if (test.executions.some(({ stop }) => stop)) test.forbidRetry()
    this.checkGates()
  }

  private noteExperiment(): void {
    const { planned, earlyStopping } = this.schedule
    this.test.noteExperiment({ ...this.rules, planned, early_stopping: earlyStopping && { ...earlyStopping } })
  }

  /** Throws if the run was cut short, but only after all that it started has ended. */
  private async runStage(slots: Slot[]): Promise<void> {
    const { test, context, definition, results } = this
    const first = results.length
    const waiting = slots.entries()

    const lane = async () => {
      for (const [at, slot] of waiting) {
        this.checkRun()
        if (this.interruption) return
        const execution = new AbExecution(test, context, definition, slot, this.timeout)
        this.open.add(execution)
        results[first + at] = await execution.run()
        this.open.delete(execution)
        this.checkStop(slot, execution.metered.stop)
        this.checkScores(execution.metered.scores)
      }
    }
    await Promise.all(Array.from({ length: Math.min(definition.concurrency, slots.length) }, lane))
    // The last executions may have been cut short with none left waiting.
    if (results.some(({ classification }) => classification === 'interrupted')) this.checkRun()
    if (this.interruption) throw this.interruption.error
  }

  /** Notices that the run has reached its cap, or was cancelled. */
  private checkRun(): void {
    if (this.interruption) return
    const { signal } = this.context
    const capped = this.test.meter.cap?.stopReason()
    if (capped) this.interruption = { error: this.test.interrupt(capped) }
    else if (signal.aborted) this.interruption = { error: signal.reason }
  }

  /** A fault in the set-up, such as a missing price, would score as the side's failure in every execution to come. */
  private checkStop({ side }: Slot, stop: StopCause | undefined): void {
    if (!stop || this.interruption) return
    const isMisconfigured = stop.classification === 'failed' && !stop.replayMiss
    if (!isMisconfigured && !stop.unchecked) return
    this.interruption = { error: this.test.interrupt(`the experiment ended at side "${side}": ${stop.message}`) }
  }

  /** Every name is a figure over all executions, so a name for each case would take time that grows with their square. */
  private checkScores(scores: Record<string, number>): void {
    for (const name in scores) this.scoreNames.add(name)
    if (this.scoreNames.size <= LIMITS.scoreNames || this.interruption) return
    const reason = `one ab test can have ${LIMITS.scoreNames} names of scores. Use the same names in every case`
    this.interruption = { error: this.test.interrupt(reason) }
  }

  private checkGates(): void {
    const problems: string[] = []
    let cause: unknown
    for (const [side, own] of bySide(this.definition.sides, this.results)) {
      const failed = failedGates(own, this.results, this.rules)
      if (failed.length === 0) continue
      const error = mostTelling(own)?.error
      problems.push(`Side "${side}" ${failed.join(', and ')}${error === undefined ? '' : `: ${messageOf(error)}`}`)
      cause ??= error
    }
    if (problems.length > 0) throw new Error(problems.join('\n'), cause === undefined ? {} : { cause })
  }
}

function mostTelling(results: Result[]): Result | undefined {
  return (
    results.find(({ failure }) => failure?.kind === 'replay_miss') ??
    results.find(({ classification }) => classification === 'failed') ??
    results.find(({ error }) => error !== undefined)
  )
}

function checkSize(executions: number): void {
  if (executions <= LIMITS.executions) return
  throw new Error(
    `quickstarted: ${integer(executions)} executions are more than the ${integer(LIMITS.executions)} that one ab test can have. Give it fewer cases, sides or repetitions`,
  )
}

function timeoutOf(own: number | undefined, inherited: number, maxSeconds: number | undefined): number {
  if (maxSeconds === undefined) return own ?? inherited
  if (own === undefined) return inherited === NO_TIMEOUT ? NO_TIMEOUT : Math.max(inherited, timeoutFor(maxSeconds))
  if (own === NO_TIMEOUT || own >= maxSeconds * 1000) return own
  throw new Error(
    `quickstarted: the timeout of ${own} ms is shorter than the budget max_seconds = ${maxSeconds}. Set { timeout: ${timeoutFor(maxSeconds)} } or leave it out`,
  )
}
