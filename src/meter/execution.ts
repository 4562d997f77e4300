import { after, elapsed, wallTime } from '../basics/clock.js'
import type { Fact, Key, Outcome, StopCause } from '../journal/facts.js'
import type { Budgets } from '../model/budgets.js'
import type { ExecutionIdentity, FixtureIdentity, Position, TestIdentity } from '../model/identity.js'
import type { Failure } from '../model/schema.js'
import { Budget } from './budget.js'
import { Deadline } from './deadline.js'
import type { Entry } from './entry.js'
import type { Meter } from './meter.js'
import { outcomeOf, type Verdict } from './outcome.js'
import { Session } from './session.js'

/** After a refusal the test has this long to end by itself. An agent that swallows errors never would. */
const GRACE_MS = 500

export interface Stop extends StopCause {
  error: Error
}

export const stopFor = (cause: StopCause): Stop => ({ ...cause, error: new Error(`quickstarted: ${cause.message}`) })

/** What the meter needs from whoever runs a test. */
export interface TestHandle {
  identity(): TestIdentity
  /** Puts the test in the journal, for the sake of this execution, and gives its key. */
  announce(cause: Execution): Key
}

export interface ExecutionPlan {
  position: Position
  budgets: Budgets
  test?: TestHandle
  fixture?: FixtureIdentity
  /** It holds the hooks around an `ab`, and runs all the while that the sides do. */
  isBackground?: boolean
  /** A fault in the set-up, raised when the execution is about to spend. */
  misconfigured?: string
}

/** One run of a test's body, of one side of an `ab`, or of code outside tests. */
export class Execution {
  readonly root = new Session(this)
  readonly children: Session[] = []
  readonly budget: Budget | undefined
  readonly deadline: Deadline | undefined
  readonly scores: Record<string, number> = {}
  stop: Stop | undefined
  outcome: Outcome | undefined
  /** How the last model call failed at the vendor: an HTTP status or a few words. */
  vendorFault: string | null = null
  private isFaultOfJudge = false
  usedModel = false
  /** A call that may be its own was booked elsewhere. */
  inDoubt = false
  /** Other processes make calls for it too. */
  isShared = false
  private readonly entries: Entry[] = []
  private entriesById: Map<string, Entry> | undefined
  private readonly startedAt = wallTime()
  private durationMs: number | undefined
  private cancelGrace: (() => void) | undefined
  private cutShort: ((error: Error) => void) | undefined

  constructor(
    readonly meter: Meter,
    readonly plan: ExecutionPlan,
  ) {
    const { max_turns, max_seconds, max_tokens, max_usd } = plan.budgets
    if ((max_turns ?? max_seconds ?? max_tokens ?? max_usd) !== undefined) this.budget = new Budget(plan.budgets)
    if (max_seconds === undefined) return
    this.deadline = new Deadline(() => this.reachDeadline())
    this.deadline.moveTo(this.startedAt + max_seconds * 1000)
  }

  /** Whether anything could refuse one of its calls. */
  get isGuarded(): boolean {
    return this.budget !== undefined || this.meter.isGuarded
  }

  /** It did not get to its end, so work that goes on in its context is its own. */
  get wasCutShort(): boolean {
    return (
      this.stop !== undefined ||
      this.outcome?.classification === 'interrupted' ||
      this.outcome?.failure?.kind === 'timeout'
    )
  }

  identity(): ExecutionIdentity {
    const { position, test, fixture } = this.plan
    const id = `${this.meter.journal.name}.${this.root.key()}`
    return { id, ...this.meter.file, test: test?.identity() ?? null, fixture, ...position }
  }

  /** Puts the execution in the journal, which happens only once there is something to say about it. */
  announce(): void {
    const { journal } = this.meter
    const { test, position, fixture } = this.plan
    const testKey = test?.announce(this)
    const key = journal.nextKey()
    this.root.knownAs = key
    if (testKey === undefined) journal.add(['outside', key, fixture?.name])
    else journal.add(['execution', key, testKey, position, this.startedAt])
    for (const child of this.children) this.announceChild(child)
    if (this.outcome) journal.add(['end', key, this.outcome])
  }

  addChild(child: Session): void {
    this.children.push(child)
    if (this.root.knownAs !== undefined) this.announceChild(child)
  }

  addEntry(entry: Entry, key: Key): void {
    this.entries.push(entry)
    if (this.isShared) this.meter.shared.entries.set(key, entry)
  }

  noteUsage(entry: Entry): void {
    this.usedModel = true
    const id = entry.records[0]?.id
    if (id === undefined) return
    this.entriesById ??= new Map()
    this.entriesById.set(id, entry)
  }

  /** Its calls so far, those of other processes included. */
  currentEntries(): readonly Entry[] {
    this.catchUp()
    return this.entries
  }

  /** The call whose answer had this id. */
  entryWithId(id: string): Entry | undefined {
    this.catchUp()
    return this.entriesById?.get(id)
  }

  catchUp(): void {
    if (this.isShared) this.meter.shared.catchUp()
  }

  score(name: string, value: number): void {
    Object.defineProperty(this.scores, name, { value, enumerable: true, configurable: true })
    this.note(['score', this.root.key(), name, value])
  }

  /** How the latest call ended. A judge's call does not make up for one that the agent lost. */
  noteVendorFault(fault: string | null, { isJudging }: Session): void {
    if (isJudging && this.vendorFault !== null && !this.isFaultOfJudge) return
    this.isFaultOfJudge = isJudging && fault !== null
    if (fault === this.vendorFault) return
    this.vendorFault = fault
    if (this.isShared) this.note(['vendor', this.root.key(), fault])
  }

  noteDoubt(): void {
    if (this.inDoubt) return
    this.inDoubt = true
    this.note(['doubt', this.root.key()])
  }

  /** Stops the clock of `max_seconds`, and gives the function that starts it again. */
  pauseDeadline(): () => void {
    const at = this.deadline?.at
    if (!at) return () => {}
    const left = at - wallTime()
    this.moveDeadline(null)
    return () => this.moveDeadline(this.outcome ? null : wallTime() + left)
  }

  /** Notices usage that has gone past a budget. */
  checkBudgets(): void {
    const cause = this.budget?.exceeded()
    if (cause) this.halt(cause)
  }

  /** Refuses all further calls, and settles the classification whatever the test makes of that. */
  halt(cause: StopCause): Stop {
    if (this.stop) return this.stop
    this.stop = stopFor(cause)
    this.note(['stop', this.root.key(), cause])
    return this.stop
  }

  /** Ends the body soon, unless it ends by itself. */
  windDown(): void {
    const { stop } = this
    if (stop && !this.outcome) this.cancelGrace ??= after(GRACE_MS, () => this.cutShort?.(stop.error))
  }

  /** Runs the body until it ends or `windDown` gives up on it. */
  run(body: () => unknown): Promise<unknown> {
    return new Promise((resolve, reject) => {
      if (this.stop) return reject(this.stop.error)
      this.cutShort = reject
      Promise.resolve(body()).then(resolve, reject)
    })
  }

  /** Stops the clock. A body that blocked the event loop can be overdue before the timer fires. */
  stopClock(): void {
    if (this.durationMs !== undefined) return
    this.durationMs = elapsed(this.startedAt, wallTime())
    this.catchUp()
    if (this.deadline?.isPast) this.reachDeadline()
    this.cancelGrace?.()
    this.deadline?.stopUnlessBusy()
  }

  end(verdict: Verdict, failure?: { failure: Failure; message: string }): Outcome {
    this.stopClock()
    this.outcome = outcomeOf(verdict, failure, this, this.durationMs ?? 0)
    this.meter.running.delete(this)
    if (this.root.knownAs === undefined) return this.outcome
    this.meter.journal.add(['end', this.root.knownAs, this.outcome])
    this.meter.profiler?.noteFailure(this)
    if (this.isShared) this.meter.journal.flush()
    return this.outcome
  }

  private announceChild(child: Session): void {
    const { journal, shared } = this.meter
    child.knownAs = journal.nextKey()
    journal.add(child.fact())
    if (this.isShared) shared.sessions.set(child.knownAs, child)
  }

  private moveDeadline(at: number | null): void {
    this.deadline?.moveTo(at)
    if (this.isShared) this.note(['deadline', this.root.key(), at])
  }

  private reachDeadline(): void {
    this.catchUp()
    const { deadline, budget } = this
    if (!deadline || !budget) return
    // A timer can fire a little early, and another process may have moved the deadline.
    if (!deadline.isPast) {
      deadline.moveTo(deadline.at)
      return
    }
    this.halt(budget.exhausted('max_seconds'))
    this.windDown()
    deadline.abortWork()
  }

  private note(fact: Fact): void {
    this.meter.journal.add(fact)
    this.meter.journal.flush()
  }
}
