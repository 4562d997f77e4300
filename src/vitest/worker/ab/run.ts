import type { TestContext } from 'vitest'
import { after, wallTime } from '../../../basics/clock.js'
import { LIMITS } from '../../../basics/limits.js'
import { scoreNamesIn } from '../../../domain/grades.js'
import type { Experiment, Rejection } from '../../../domain/schema.js'
import { isFaultOfSetUp, type StopCause } from '../../../journal/facts.js'
import type { Session } from '../../../meter/execution.js'
import type { Slot } from '../../../search/terms.js'
import { everySlot } from '../../../stats/schedule.js'
import { whyGatesSawOtherModels } from '../../../verdicts/answer-cache.js'
import type { SideTerms, TestRun } from '../test-run.js'
import { Copies } from './copies.js'
import { AbExecution, type Result } from './execution.js'
import { Lanes, lossOf } from './lanes.js'
import type { Definition } from './options.js'
import { checkResults, directionsOf, experimentOf, hasBadScore, timeoutOf } from './rules.js'
import { AbSearch } from './search.js'
import { catchSoftFailures } from './soft.js'

/** One bad score fails the test. After this many the scorer is plainly broken, so nothing more is paid for. */
const MOST_BAD_SCORES = 50

/** One attempt at an `ab` test: all its executions, and then its gates. */
export class AbRun {
  private readonly experiment: Experiment
  private readonly terms: SideTerms
  private readonly search: AbSearch | undefined
  private readonly lanes: Lanes
  private readonly copies: Copies
  private readonly open = new Set<AbExecution>()
  /** In the order in which they started. */
  private readonly results: Result[] = []
  private readonly scoreNames = new Set<string>()
  private started = 0
  private badScores = 0
  /** Why no further execution may start. */
  private interruption: { error: unknown } | undefined
  private wake: (() => void) | undefined

  constructor(
    private readonly test: TestRun,
    private readonly context: TestContext,
    private readonly definition: Definition,
  ) {
    const experiment = experimentOf(definition, test.repeat)
    this.experiment = experiment
    this.search = experiment.stop_early && new AbSearch(test, definition.sides, experiment, this.open)
    this.terms = {
      timeoutMs: timeoutOf(definition, test.budgets.max_seconds),
      queueRetry: () => this.lanes.queueRetry(wallTime()),
      directions: directionsOf(experiment),
    }
    this.lanes = new Lanes(definition.concurrency, wallTime())
    this.copies = new Copies(definition)
  }

  async run(): Promise<void> {
    const { test, experiment, results } = this
    test.noteExperiment({ ...experiment })
    const stopListening = this.listen()
    try {
      await this.startAll()
    } finally {
      while (this.open.size > 0) await this.nextEvent()
      stopListening()
    }
    // Only a start checks the cap, so one that cut the very last executions short has not been noticed yet.
    if (results.some(({ classification }) => classification === 'interrupted')) this.checkRun()
    this.copies.settle()
    // A second attempt would spend `max_usd` again.
    const hasMaxUsd = experiment.stop_early?.max_usd !== undefined
    if (hasMaxUsd || this.badScores > 0 || test.executions.some(({ stop }) => stop)) test.forbidRetry()
    if (this.interruption) throw this.interruption.error

    if (this.badScores < MOST_BAD_SCORES) experiment.ended = this.search?.ended ?? 'all_run'
    test.noteExperiment(experiment)
    this.search?.saveTrail()
    const shared = whyGatesSawOtherModels(results)
    if (shared) throw test.interrupt(`the gates cannot be checked, since ${shared}`)
    checkResults(this.definition.sides, results, experiment)
  }

  /** Hears of cancellation, of 429s and of `expect.soft`. Gives the function that stops that. */
  private listen(): () => void {
    const { meter, task } = this.test
    const { signal } = this.context
    // One listener for all, since Node warns of a leak at eleven.
    const cancel = () => {
      for (const execution of this.open) execution.cancel(signal.reason)
      this.wake?.()
    }
    const slowDown = ({ execution }: Session, { status, retry_after_ms }: Rejection) => {
      if (status !== 429 || execution.plan.test !== this.test || meter.settings.mode === 'replay') return
      this.lanes.rejected(wallTime(), retry_after_ms)
    }
    signal.addEventListener('abort', cancel)
    meter.rejectionListeners.add(slowDown)
    const releaseSoftFailures = catchSoftFailures(task, this.open)
    return () => {
      releaseSoftFailures()
      meter.rejectionListeners.delete(slowDown)
      signal.removeEventListener('abort', cancel)
    }
  }

  private async startAll(): Promise<void> {
    const inOrder = everySlot(this.definition.sides, this.experiment.cases, this.test.repeat)
    while (!this.interruption && this.badScores < MOST_BAD_SCORES) {
      while (this.started === this.definition.firstWave && this.open.size > 0) await this.nextEvent()
      const slot = this.search?.next() ?? inOrder.next().value ?? 'done'
      if (slot === 'done') return
      if (slot === 'wait') await this.nextEvent()
      else if (await this.roomToStart()) this.start(slot)
    }
  }

  /** Waits for a free lane and, under `rateLimit`, until a turn is near. Says whether the run still goes on. */
  private async roomToStart(): Promise<boolean> {
    const { pace } = this.test.meter
    if (pace && (await this.freeLane())) await pace.roomToStart()
    return this.freeLane()
  }

  private async freeLane(): Promise<boolean> {
    for (;;) {
      this.checkRun()
      const { hopeless } = this.lanes
      if (hopeless)
        this.interrupt(
          `the vendor answers 429, and ${hopeless}. Check the account's limits, and set rateLimit below them`,
        )
      if (this.interruption) return false
      const wait = this.lanes.waitAt(wallTime())
      if (wait === 0) return true
      await this.nextEvent(wait)
    }
  }

  /** Settles when an execution ends, the test is cancelled, or the time is up. */
  private async nextEvent(ms = Number.POSITIVE_INFINITY): Promise<void> {
    let cancelTimer: (() => void) | undefined
    await new Promise<void>((resolve) => {
      this.wake = resolve
      if (Number.isFinite(ms)) cancelTimer = after(ms, resolve)
    })
    cancelTimer?.()
  }

  private start(slot: Slot): void {
    const terms = { ...this.terms, sharedLimit: this.search?.limitFor(slot) }
    const execution = new AbExecution(this.test, this.context, this.definition, slot, terms)
    const place = this.started++
    this.open.add(execution)
    this.lanes.started(wallTime())
    this.copies.watch(execution.metered)
    execution
      .run()
      .then((result) => {
        this.results[place] = result
        this.take(execution, result)
      })
      .catch((error) => {
        this.interruption ??= { error }
      })
      .finally(() => {
        this.open.delete(execution)
        this.wake?.()
      })
  }

  private take(execution: AbExecution, result: Result): void {
    this.open.delete(execution)
    this.lanes.ended(lossOf(execution.metered))
    this.copies.add(execution.metered, result)
    const unkept = this.search?.report(execution, result)
    if (unkept) this.interrupt(unkept)
    this.checkStop(execution.slot, execution.metered.stop)
    this.checkScores(result)
  }

  /** Notices that the run has reached its cap, or was cancelled. */
  private checkRun(): void {
    const { signal } = this.context
    const capped = this.test.meter.cap?.stopReason()
    if (capped) this.interrupt(capped)
    else if (signal.aborted) this.interruption ??= { error: signal.reason }
  }

  /** What interrupted one execution, such as a full disk, would stop all to come as well. */
  private checkStop({ side }: Slot, stop: StopCause | undefined): void {
    if (stop?.classification === 'interrupted') this.interrupt(stop.message)
    else if (stop && isFaultOfSetUp(stop)) this.interrupt(`the experiment ended at side "${side}": ${stop.message}`)
  }

  /** Every name is a figure over all executions, so a name for each case would take time that grows with their square. */
  private checkScores(result: Result): void {
    if (hasBadScore(result)) this.badScores++
    for (const name of scoreNamesIn(result)) this.scoreNames.add(name)
    if (this.scoreNames.size <= LIMITS.scoreNames) return
    this.interrupt(`one ab test can have ${LIMITS.scoreNames} names of scores. Use the same names in every case`)
  }

  private interrupt(reason: string): void {
    this.interruption ??= { error: this.test.interrupt(reason) }
  }
}
