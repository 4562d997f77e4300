import type { RunnerTestCase } from 'vitest'
import { type Budgets, hasLimit, mergeBudgets, timeoutFor } from '../../domain/budgets.js'
import type { TestIdentity } from '../../domain/identity.js'
import type { RawTest } from '../../domain/raw.js'
import type { Test } from '../../domain/schema.js'
import type { Repetitions } from '../../domain/turn.js'
import type { Key, Outcome } from '../../journal/facts.js'
import { doubtThoseServed } from '../../meter/bystanders.js'
import type { Execution, ExecutionPlan, TestHandle } from '../../meter/execution.js'
import type { Meter } from '../../meter/meter.js'
import type { TestResult } from '../../meter/outcome.js'
import type { Slot } from '../../search/terms.js'
import type { Usage } from '../../usage/usage.js'
import {
  clearFailure,
  endsWithoutHook,
  failAttempt,
  markFailed,
  repeatWhile,
  resultOf,
  retriesSoFar,
  stopRetries,
} from '../internals.js'
import { Attempt } from './attempt.js'
import { failureOf } from './failure.js'
import { identityOf, nameOf, occurrenceOf } from './test-names.js'
import { type DeclaredOptions, declaredOptions, NO_OPTIONS } from './test-options.js'

/** What an `ab` sets for each of its executions. */
export type SideTerms = Pick<ExecutionPlan, 'timeoutMs' | 'directions' | 'sharedLimit' | 'queueRetry'>

const OUTCOMES: Record<string, Test['outcome']> = { pass: 'passed', skip: 'skipped' }

/** What `compare` asks of a test, in place of its own repetitions. */
export interface Assignment extends Repetitions {
  /** Why it may make no call. */
  refusal?: string
}

interface TestHost {
  readonly meter: Meter
  readonly tests: Map<RunnerTestCase, TestRun>
  readonly usageProperty: PropertyDescriptor
}

const wasDecidedByModel = (execution: Execution): boolean =>
  execution.faults.standing.length === 0 &&
  !execution.judgeThrew &&
  execution.ownRecords().some(({ origin }) => origin !== 'mock')

/** One Vitest test, through all its repetitions and attempts. */
export class TestRun implements TestHandle {
  readonly executions: Execution[] = []
  readonly meter: Meter
  readonly budgets: Budgets
  readonly repeat: number
  /** The attempt that Vitest is making. In an `ab` it holds only the shared hooks. */
  attempt: Attempt | undefined
  /** The attempt's, once the test has asked for it. */
  usage: Usage | undefined
  private readonly declared: DeclaredOptions = NO_OPTIONS
  /** A fault in the options that fails the test before it runs. */
  private readonly fault: unknown
  private readonly retry: RunnerTestCase['retry']
  private key: Key | undefined
  private repetitions = 0
  private retriesSeen = 0
  private errorsBefore = 0
  /** Whether the attempt had errors when its hooks were done. */
  private threw: boolean | undefined
  /** We make Vitest repeat it. */
  private repeating = false
  private failedRepetition = false

  constructor(
    private readonly runtime: TestHost,
    readonly task: RunnerTestCase,
    private readonly assignment?: Assignment,
  ) {
    this.meter = runtime.meter
    this.retry = task.retry
    const { settings } = this.meter
    try {
      this.declared = declaredOptions(task)
    } catch (error) {
      this.fault = error
    }
    this.budgets = this.declared.budgets ? mergeBudgets(settings.budgets, this.declared.budgets) : settings.budgets
    this.repeat = assignment?.repeat ?? this.declared.repeat ?? settings.repeat
  }

  /** Makes Vitest run a plain test `repeat` times, hooks and fixtures included. */
  arrangeRepeats(): void {
    if (this.repeat === 1 || this.declared.sides || this.task.repeats || this.fault) return
    this.repeating = true
    repeatWhile(this.task, () => (this.wantsRepeats() ? this.repeat - 1 : 0))
  }

  beginAttempt(): Attempt {
    const { task } = this
    const retries = retriesSoFar(task)
    const previous = this.attempt
    const retrying = previous !== undefined && retries > this.retriesSeen
    this.endAttempt(retrying)
    // Opened now, or a late call could open it after this one, and the journal would list the two out of order.
    previous?.open()
    this.retriesSeen = retries
    if (!retrying) this.repetitions++
    if (this.repeating) clearFailure(task)
    task.retry = this.retry
    this.errorsBefore = task.result?.errors?.length ?? 0
    this.threw = undefined

    const position = {
      side: null,
      repetition: this.repetitions + (this.assignment?.before ?? 0),
      attempt: retrying ? previous.plan.position.attempt + 1 : 1,
    }
    const isBackground = this.declared.sides !== undefined
    const budgets = isBackground ? { ...this.budgets, max_seconds: undefined } : this.budgets
    const misconfigured = this.assignment?.refusal ?? this.timeoutConflict(budgets)
    const attempt = new Attempt(this, { position, budgets, isBackground, misconfigured, timeoutMs: task.timeout })
    this.attempt = attempt
    this.usage = undefined
    if (previous || isBackground || hasLimit(budgets) || this.meter.followsEveryTest) attempt.open()
    // Under `compare` every test goes in the journal: one that fails before its first call may be a case on another side.
    if (this.meter.settings.side) attempt.session.key()
    Object.defineProperty(task.context, 'usage', this.runtime.usageProperty)
    return attempt
  }

  /** Throws if the test must not run. A suite-wide budget waits for a first call, to spare tests that make none. */
  checkOptions(): void {
    if (this.fault) throw this.fault
    const message = this.attempt?.plan.misconfigured
    if (message && !this.assignment?.refusal && this.declared.budgets?.max_seconds !== undefined) {
      throw this.attempt?.open().halt({ classification: 'failed', message }).error
    }
  }

  /** Starts one execution of an `ab`. Several can be open at once. */
  openSide({ side, case: name, repetition: round }: Slot, terms: SideTerms): Execution {
    const repetition = (this.repetitions - 1) * this.repeat + round
    const position = { side, case: name, repetition, attempt: this.attempt?.plan.position.attempt ?? 1 }
    const execution = this.open({ ...terms, position, budgets: this.budgets })
    execution.root.key()
    return execution
  }

  /** `error` is the one that made it fail. */
  closeSide(execution: Execution, result: TestResult, error?: unknown): Outcome {
    const outcome = this.close(execution, result, error)
    this.meter.journal.flush()
    return outcome
  }

  /** Notes what the comparison of an `ab` needs besides its executions. A later note replaces this one. */
  noteExperiment(experiment: Test['experiment']): void {
    this.meter.journal.add(['experiment', this.announce(), experiment])
  }

  /** Tells the main process where a search stands, for its progress line. */
  noteStanding(standing: RawTest['standing']): void {
    this.meter.journal.add(['standing', this.announce(), standing])
    this.meter.journal.flushSoon()
  }

  /** Notes how the attempt went once its hooks are done. Throws if it was stopped, whatever the test swallowed. */
  settleAttempt(): void {
    const { attempt, task } = this
    if (!attempt || !task.result) return
    attempt.stopClock()
    this.threw = this.hasNewErrors()
    // Under `compare`, retrying a model's wrong answer would hide how often its side fails.
    if (this.meter.settings.side && attempt.opened && wasDecidedByModel(attempt.opened)) this.forbidRetry()
    const error = attempt.opened?.stop?.error
    if (!error) return
    this.forbidRetry()
    failAttempt(task)
    if (!task.result.errors?.slice(this.errorsBefore).some(({ message }) => message === error.message)) throw error
  }

  /** Gives the error that ends an `ab` early, as at the run cap. A retry would pay again, and end the same way. */
  interrupt(reason: string): Error {
    this.forbidRetry()
    return new Error(`quickstarted: ${reason}`)
  }

  forbidRetry(): void {
    stopRetries(this.task, this.retry)
  }

  finish(): void {
    const { task, meter } = this
    this.endAttempt(false)
    if (this.declared.sides || meter.settings.side) doubtThoseServed(this.executions)
    this.runtime.tests.delete(task)
    this.usage = undefined
    if (this.repeating) this.finishRepeats()
    // Neither `test.fails`, a later repetition nor a lenient `minPassRate` may turn these green.
    const stop = this.executions.find(
      ({ stop, plan }) => stop && (plan.position.side === null || stop.replayMiss),
    )?.stop
    if (task.result?.state === 'pass' && (stop || (this.repeating && this.failedRepetition))) {
      markFailed(task, stop?.error ?? new Error('quickstarted: an earlier repetition failed'))
    }
    if (this.key === undefined) return
    this.noteOutcome(this.key)
    meter.journal.flushSoon()
    const announced = meter.recordings && this.executions.find(({ root }) => root.knownAs !== undefined)
    if (announced) meter.recordings?.testEnded(announced.identity())
  }

  identity(): TestIdentity {
    return identityOf(this.task)
  }

  /** Puts the test in the journal, with all its attempts so far. */
  announce(): Key {
    if (this.key !== undefined) return this.key
    const { task, meter } = this
    const { sides } = this.declared
    const key = meter.journal.nextKey()
    this.key = key
    meter.journal.add(['test', key, task.id, nameOf(task), occurrenceOf(task), sides])
    if (!sides) for (const execution of this.executions) execution.root.key()
    if (!this.runtime.tests.has(task)) this.noteOutcome(key)
    return key
  }

  open(plan: ExecutionPlan): Execution {
    plan.test = this
    const execution = this.meter.open(plan)
    this.executions.push(execution)
    if (this.key !== undefined && !this.declared.sides) execution.root.key()
    return execution
  }

  close(execution: Execution, result: TestResult, error: unknown): Outcome {
    const { recordings, settings } = this.meter
    if (error !== undefined) this.meter.profiler?.answers.error(execution, error)
    const outcome = execution.end(result, error === undefined ? undefined : failureOf(error, settings.root))
    if (execution.root.knownAs !== undefined) recordings?.executionEnded(execution.identity(), outcome)
    return outcome
  }

  private wantsRepeats(): boolean {
    const usedModel = this.executions.some((execution) => execution.usedModel || execution.stop)
    const isAskedFor = this.declared.repeat !== undefined || this.assignment !== undefined
    return (isAskedFor || usedModel) && !this.meter.stopped
  }

  private finishRepeats(): void {
    const { task, repetitions } = this
    task.repeats = repetitions - 1
    const endedEarly = task.mode === 'skip' || endsWithoutHook(task)
    if (repetitions < this.repeat && !endedEarly && this.wantsRepeats()) {
      markFailed(
        task,
        new Error('quickstarted: this version of Vitest did not repeat the test. Use its own repeats option'),
      )
    }
  }

  private noteOutcome(key: Key): void {
    const outcome = OUTCOMES[this.task.result?.state ?? ''] ?? 'failed'
    this.meter.journal.add(['outcome', key, outcome])
  }

  private endAttempt(retrying: boolean): void {
    const { attempt, task } = this
    if (!attempt || attempt.isOver) return
    // By now Vitest may have turned the result of `test.fails` round, errors and all.
    const failed = task.fails ? !(this.threw ?? this.hasNewErrors()) : this.threw || this.hasNewErrors()
    const unexpectedPass = failed && task.fails ? new Error('The test was expected to fail') : undefined
    attempt.end(this.resultIfSkipped() ?? (failed ? 'failed' : 'passed'), unexpectedPass ?? this.firstError)
    this.failedRepetition ||= failed && !retrying
  }

  /** A test that Vitest cancels is skipped too, but is not marked as pending. */
  private resultIfSkipped(): TestResult | undefined {
    if (resultOf(this.task)?.pending) return 'skipped'
    return this.task.result?.state === 'skip' ? 'interrupted' : undefined
  }

  private get firstError(): unknown {
    return this.task.result?.errors?.[this.errorsBefore]
  }

  private hasNewErrors(): boolean {
    return (this.task.result?.errors?.length ?? 0) > this.errorsBefore
  }

  private timeoutConflict({ max_seconds }: Budgets): string | undefined {
    const { timeout } = this.task
    if (max_seconds === undefined || timeout <= 0 || timeout >= max_seconds * 1000) return undefined
    return `the test's timeout of ${timeout} ms is shorter than its budget max_seconds = ${max_seconds}. Set { timeout: ${timeoutFor(max_seconds)} } on the test or its describe`
  }
}
