import { after, wallTime } from '../basics/clock.js'
import { LIMITS } from '../basics/limits.js'
import { withoutOwnFrames } from '../basics/own-frames.js'
import { type Budgets, hasLimit } from '../domain/budgets.js'
import { addScore, type Grades, type Score } from '../domain/grades.js'
import type { ExecutionIdentity, FixtureIdentity, Position, TestIdentity } from '../domain/identity.js'
import type { RawRecord } from '../domain/raw.js'
import type { Rejection, Totals } from '../domain/schema.js'
import { Tally } from '../domain/tally.js'
import type {
  CallNotes,
  ChildFact,
  ClockChange,
  Fact,
  Key,
  Outcome,
  Reservation,
  SessionFact,
  StopCause,
  TimedOut,
  UsageFact,
} from '../journal/facts.js'
import type { Booking } from '../journal/fold.js'
import type { Books } from './books.js'
import { Budget } from './budget.js'
import type { Charge } from './charge.js'
import type { Deadline } from './deadline.js'
import { type ClockOwner, ExecutionClock, type Times } from './execution-clock.js'
import { Faults, type SentRequest } from './faults.js'
import { outcomeOf, type TestResult, type Thrown } from './outcome.js'

/** After a refusal the test has this long to end by itself. An agent that swallows errors never would. */
const GRACE_MS = 500

export interface Stop extends StopCause {
  error: Error
}

export const stopFor = (cause: StopCause): Stop => ({
  ...cause,
  error: withoutOwnFrames(new Error(`quickstarted: ${cause.message}`)),
})

/** What the meter needs from whoever runs a test. */
export interface TestHandle {
  identity(): TestIdentity
  /** Puts the test in the journal, and gives its key. It may put its executions there too, to keep their order. */
  announce(): Key
}

/** A limit that several executions share. */
export interface SharedLimit {
  /** Counts a call's charge, however late it comes or, with a sign of -1, takes it back. */
  count(charge: Charge, sign: 1 | -1, isLive: boolean): void
  /** Whether a call must wait for those under way. */
  crowdsOut(call: Reservation): boolean
  /** Why no further call may be made. */
  reached(): StopCause | undefined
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
  /** Whoever runs it ends it after this long. 0 is no limit. */
  timeoutMs?: number
  /** What the gates of an `ab` say about its scores: whether lower is better. */
  directions?: ReadonlyMap<string, boolean>
  sharedLimit?: SharedLimit
  /** Gives a client's retry after a 429 its place among those of other executions, as the milliseconds to wait. */
  queueRetry?: () => number
  /** Given by whoever has been timing it since before it was opened. */
  times?: Times
  /** Another process runs it, and this one only makes calls for it. */
  isCopy?: boolean
}

/** The books' line for one model call. Any process of the run can rewrite it as more becomes known. */
export interface Entry extends Booking<Session> {
  readonly innerCalls: Entry[]
  /** A server of this run has made a call for it, in whichever process. */
  readonly wasForwarded: boolean
  /** It has no records left, by the word of whichever process. */
  readonly wasTakenBack: boolean
  key(): Key
  fact(): UsageFact
  write(records: readonly RawRecord[], notes?: CallNotes): void
  moveTo(session: Session, premiumRequests?: number): void
}

/** What keeps an execution the same in all processes that work for it. */
export interface Sharing {
  readonly sessions: Map<Key, Session>
  readonly bookings: Map<Key, Entry>
  /** Takes in what the others have noted. With `beforeOwn`, only what they noted before our latest fact. */
  catchUp(beforeOwn?: boolean): void
}

/**
 * One run of a test's body, of one side of an `ab`, or of code outside tests. Whatever another process can change is
 * private, and is brought up to date when it is asked for.
 */
export class Execution implements ClockOwner {
  readonly root = new Session(this)
  readonly children: Session[] = []
  readonly budget: Budget | undefined
  readonly clock: ExecutionClock
  readonly grades: Grades = {}
  /** The first score that `usage.score` could not take. */
  badScore: Thrown | undefined
  /** A judge threw something other than a failed assertion. */
  judgeThrew = false
  /** Whether its body waited for its agent or may have left it at work, be it after a timeout. Only an `ab` can tell. */
  bodyEnd: 'waited' | 'left' | undefined
  /** The calls of its own that the vendor turned down, for whatever reason. */
  readonly rejections: Rejection[] = []
  /** Hears of each request that this process admits for it. */
  onRequest: ((session: Session, request: SentRequest) => void) | undefined
  private madeCall = false
  /** Spares most calls the search for one that a server has relayed. */
  hasRelayedCalls = false
  /** Present once other processes make calls for it too. */
  sharing: Sharing | undefined
  private knownStop: Stop | undefined
  private knownOutcome: Outcome | undefined
  private knownDoubt = false
  private knownBeside: Set<Execution> | undefined
  private readonly entries: Entry[] = []
  private entriesById: Map<string, Entry> | undefined
  /** Made on first use, since most tests call no model. */
  private knownFaults: Faults | undefined
  private cancelGrace: (() => void) | undefined
  private cutShort: ((error: Error) => void) | undefined

  constructor(
    readonly books: Books,
    readonly plan: ExecutionPlan,
    private readonly onEnd?: (execution: Execution) => void,
  ) {
    if (hasLimit(plan.budgets)) this.budget = new Budget(plan.budgets)
    if (this.budget && plan.test) books.pool.add(this.budget)
    this.clock = new ExecutionClock(this)
  }

  /** Why it may make no further call. Reading it brings the budget up to date too. */
  get stop(): Stop | undefined {
    this.catchUp()
    return this.knownStop
  }

  get outcome(): Outcome | undefined {
    this.catchUp()
    return this.knownOutcome
  }

  /** A call that may be its own was booked elsewhere. */
  get inDoubt(): boolean {
    this.catchUp()
    return this.knownDoubt
  }

  /** Executions that were cut short, and in whose context a whole call was made while this one ran. */
  get ranBeside(): Execution[] {
    this.catchUp()
    return [...(this.knownBeside ?? [])]
  }

  /** The time so far that counts against a timeout. */
  get timeUsedMs(): number {
    this.catchUp()
    return this.clock.timeoutMs
  }

  /** An unmetered program may have used one, unless its record was taken back. */
  get usedModel(): boolean {
    return this.madeCall || this.entries.some(({ records }) => records.length > 0)
  }

  get isCompared(): boolean {
    return this.plan.position.side !== null || this.books.settings.side !== undefined
  }

  get isShared(): boolean {
    return this.sharing !== undefined
  }

  get deadline(): Deadline | undefined {
    return this.clock.deadline
  }

  get faults(): Faults {
    this.knownFaults ??= new Faults((attempt) => {
      if (this.isShared) this.note(['vendor', this.root.key(), attempt])
    })
    return this.knownFaults
  }

  /** Whether anything could refuse one of its calls. */
  get isGuarded(): boolean {
    const { sharedLimit, misconfigured } = this.plan
    return (this.budget ?? sharedLimit ?? misconfigured) !== undefined || this.books.isGuarded
  }

  /** It did not get to its end, so work that goes on in its context is its own. */
  get wasCutShort(): boolean {
    return (
      this.stop !== undefined ||
      this.knownOutcome?.classification === 'interrupted' ||
      this.knownOutcome?.timedOut !== undefined
    )
  }

  identity(): ExecutionIdentity {
    const { position, test, fixture } = this.plan
    const id = `${this.books.journal.name}.${this.root.key()}`
    const suite = test || fixture ? undefined : this.books.openSuite
    return { id, ...this.books.file, test: test?.identity() ?? null, fixture, suite, ...position }
  }

  /** Puts the execution in the journal, which happens only once there is something to say about it. */
  announce(): void {
    const { journal } = this.books
    const { test, position, fixture } = this.plan
    const testKey = test?.announce()
    if (this.root.knownAs !== undefined) return
    const key = journal.nextKey()
    this.root.knownAs = key
    if (testKey === undefined) journal.add(['outside', key, fixture?.name])
    else journal.add(['execution', key, testKey, position, this.clock.times.startedAt])
    for (const child of this.children) this.announceChild(child)
    if (this.knownOutcome) journal.add(['end', key, this.knownOutcome])
  }

  addChild(child: Session): void {
    this.children.push(child)
    if (this.root.knownAs !== undefined) this.announceChild(child)
  }

  addEntry(entry: Entry, key: Key): void {
    this.entries.push(entry)
    this.sharing?.bookings.set(key, entry)
  }

  noteUsage(entry: Entry): void {
    this.madeCall ||= entry.records[0]?.usage_gap !== 'unmetered'
    if (this.plan.test) this.books.pool.add(this.budget)
    this.hasRelayedCalls ||= entry.notes.relayedTo !== undefined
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

  /** The records of its calls, without its judges'. */
  ownRecords(): RawRecord[] {
    return this.currentEntries().flatMap(({ session, records }) => (session.isJudging ? [] : records))
  }

  /** The call whose answer had this id. */
  entryWithId(id: string): Entry | undefined {
    this.catchUp()
    return this.entriesById?.get(id)
  }

  /** Ask right after a call was booked: of two processes that claim the last turn, the earlier line wins. */
  hasLostRaceForTurn(): boolean {
    if (!this.sharing || !this.budget) return false
    this.sharing.catchUp(true)
    return this.budget.isOverbooked
  }

  /** What another process must know of it beside its sessions and calls, as facts for `adopt`. */
  history(): Fact[] {
    const key = this.root.key()
    const facts = this.clock.history().map((change): Fact => ['clock', key, change])
    for (const attempt of this.faults.attempts.values()) facts.push(['vendor', key, attempt])
    if (this.knownStop) facts.push(['stop', key, this.knownStop])
    if (this.knownOutcome) facts.push(['end', key, this.knownOutcome])
    return facts
  }

  /** Takes in what another process has noted about it. */
  adopt(fact: SessionFact): void {
    switch (fact[0]) {
      case 'stop':
        this.knownStop ??= stopFor(fact[2])
        this.windDown()
        break
      case 'clock':
        this.clock.adopt(fact[2])
        break
      case 'vendor':
        this.faults.adopt(fact[2])
        break
      case 'beside': {
        const cutShort = this.sharing?.sessions.get(fact[2])?.execution
        if (cutShort) this.addBeside(cutShort)
        break
      }
      case 'doubt':
        this.knownDoubt = true
        break
      case 'end':
        this.knownOutcome = fact[2]
        this.onEnd?.(this)
        this.deadline?.stopUnlessBusy()
    }
  }

  /** A body that goes on after its timeout must not change the result. */
  score(score: Score): void {
    if (this.wasCutShort && this.knownOutcome) return
    addScore(this.grades, score)
    this.note(['score', this.root.key(), score])
  }

  /** How long to hold a request back before it is admitted. Ask once for each. */
  retryHoldMs(request: SentRequest): number {
    const { queueRetry } = this.plan
    return queueRetry && !this.knownOutcome && this.faults.retriedBy(request)?.name === '429' ? queueRetry() : 0
  }

  noteRequest(session: Session, request: SentRequest): void {
    this.faults.sending(request)
    this.onRequest?.(session, request)
  }

  noteReplayed({ isJudging }: Session, times?: { started_at?: number; duration_ms?: number }): void {
    if (!isJudging) this.clock.replayed(times)
  }

  /** Whether it has the limit that a recording ran into, or a shorter one. */
  hasLimitWithin({ limit, ms }: TimedOut): boolean {
    const present = this.clock.limitMs(limit)
    return present > 0 && present <= ms
  }

  /** Ends it as its recording ended during this call, unless the limit has been raised since. */
  timeOutAsRecorded(asRecorded: TimedOut): Stop | undefined {
    const { limit, ms } = asRecorded
    if (!this.hasLimitWithin(asRecorded)) return undefined
    const what = limit === 'timeout' ? `timed out in ${ms}ms` : `exhausted the budget max_seconds = ${ms / 1000}`
    const message = `the execution ${what}, as it did when it was recorded. Raise the limit, or use the mode record`
    const stop =
      limit === 'timeout'
        ? this.halt({ classification: 'failed', message, asRecorded })
        : this.halt({ classification: 'budget_exhausted', budget: limit, message, asRecorded })
    this.cutShort?.(stop.error)
    return stop
  }

  noteBeside(cutShort: Execution): void {
    if (this.outcome || this.knownBeside?.has(cutShort)) return
    this.addBeside(cutShort)
    if (this.plan.isCopy) this.note(['beside', this.root.key(), cutShort.root.key()])
  }

  noteDoubt(): void {
    if (this.knownDoubt) return
    this.knownDoubt = true
    this.note(['doubt', this.root.key()])
  }

  /** A call waits for its turn, until the function that this gives is called. */
  beginWait(): () => void {
    return this.clock.pause('wait')
  }

  publishClock(change: ClockChange): void {
    if (this.isShared) this.note(['clock', this.root.key(), change])
  }

  /** Notices usage that has gone past a budget. */
  checkBudgets(): void {
    // Another process cannot ask the shared limit before a call, so it is stopped as soon as that is reached.
    const cause =
      this.budget?.exceeded() ?? (this.isShared && !this.knownOutcome ? this.plan.sharedLimit?.reached() : undefined)
    if (cause) this.halt(cause)
  }

  /** Refuses all further calls, and settles the classification whatever the test makes of that. */
  halt(cause: StopCause): Stop {
    if (this.knownStop) return this.knownStop
    this.knownStop = stopFor(cause)
    this.note(['stop', this.root.key(), cause])
    return this.knownStop
  }

  /** Ends the body soon, unless it ends by itself. */
  windDown(): void {
    const stop = this.knownStop
    if (stop && !this.knownOutcome) this.cancelGrace ??= after(GRACE_MS, () => this.cutShort?.(stop.error))
  }

  /** Runs the body until it ends or `windDown` gives up on it. */
  run(body: () => unknown): Promise<unknown> {
    return new Promise((resolve, reject) => {
      if (this.knownStop) return reject(this.knownStop.error)
      this.cutShort = reject
      Promise.resolve(body()).then(resolve, reject)
    })
  }

  /** Stops the clock. A body that blocked the event loop can be overdue before the timer fires. */
  stopClock(): void {
    if (this.clock.times.endedAt !== undefined) return
    const now = wallTime()
    this.catchUp()
    this.clock.times.endedAt = now
    if (this.deadline?.isPast) this.reachDeadline()
    this.cancelGrace?.()
    this.deadline?.stopUnlessBusy()
  }

  end(verdict: TestResult, thrown?: Thrown): Outcome {
    this.stopClock()
    this.knownOutcome = outcomeOf(verdict, thrown, this, this.knownFaults)
    if (this.plan.test && !this.plan.isBackground) this.books.pace?.workEnded(this.knownOutcome.durationMs)
    if (this.root.knownAs !== undefined) this.books.journal.add(['end', this.root.knownAs, this.knownOutcome])
    this.onEnd?.(this)
    if (this.isShared) this.books.journal.flush()
    return this.knownOutcome
  }

  reachDeadline(): void {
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

  private addBeside(cutShort: Execution): void {
    this.knownBeside ??= new Set()
    this.knownBeside.add(cutShort)
  }

  private catchUp(): void {
    this.sharing?.catchUp()
  }

  private announceChild(child: Session): void {
    const { journal } = this.books
    child.knownAs = journal.nextKey()
    journal.add(child.fact())
    this.sharing?.sessions.set(child.knownAs, child)
  }

  private note(fact: Fact): void {
    this.books.journal.add(fact)
    this.books.journal.flush()
  }
}

/** An execution's own usage, or that of a child inside it. */
export class Session {
  /** Its key in the journal, once it is there. */
  knownAs: Key | undefined
  /** It is a judge, or inside one. */
  readonly isJudging: boolean
  private readonly depth: number
  /** Kept from the first question on, so that a test which asks none prices nothing. */
  private tally: Tally | undefined

  constructor(
    readonly execution: Execution,
    readonly parent?: Session,
    readonly name = '',
    private readonly role?: 'judge',
  ) {
    this.isJudging = role === 'judge' || parent?.isJudging === true
    this.depth = parent ? parent.depth + 1 : 0
    if (this.depth > LIMITS.childDepth) {
      throw new RangeError(`quickstarted: child sessions are nested deeper than the limit of ${LIMITS.childDepth}`)
    }
  }

  child(name: string, role?: 'judge'): Session {
    const child = new Session(this.execution, this, name, role)
    this.execution.addChild(child)
    return child
  }

  contains(other: Session | undefined): other is Session {
    return other !== undefined && (other === this || this.contains(other.parent))
  }

  /** The session's key in the journal. Asking for it puts the session there. */
  key(): Key {
    if (this.knownAs === undefined) this.execution.announce()
    return this.knownAs as Key
  }

  /** Only for a child that is in the journal. */
  fact(): ChildFact {
    return ['child', this.key(), (this.parent as Session).key(), this.name, this.role]
  }

  /** Its calls so far, children included. */
  entries(): Entry[] {
    return this.execution.currentEntries().filter((entry) => this.contains(entry.session))
  }

  /** Inclusive of children, and of every origin. */
  totals(): Totals {
    // Calls of other processes are counted as they are taken in.
    const entries = this.execution.currentEntries()
    if (!this.tally) {
      this.tally = new Tally()
      for (const { session, records } of entries) if (this.contains(session)) this.addToTally(records, 1)
    }
    return this.tally.totals()
  }

  /** Counts records here and in all ancestors or, with a sign of -1, takes them back. */
  count(records: readonly RawRecord[], sign: number): void {
    this.addToTally(records, sign)
    this.parent?.count(records, sign)
  }

  private addToTally(records: readonly RawRecord[], sign: number): void {
    const { tally } = this
    if (!tally) return
    for (const record of records) tally.add(record, this.execution.books.prices.estimate(record), sign)
  }
}
