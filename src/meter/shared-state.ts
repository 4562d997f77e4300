import { after } from '../basics/clock.js'
import type { ExecutionIdentity } from '../domain/identity.js'
import type { Rejection } from '../domain/schema.js'
import type { ChildFact, Fact, FileFact, Key, SessionFact, SharedExecution } from '../journal/facts.js'
import { Fold } from '../journal/fold.js'
import type { Books } from './books.js'
import { newEntry } from './entry.js'
import { type Entry, Execution, Session, type Sharing } from './execution.js'

const LOOK_EVERY_MS = 50

/** A session of another process: where its story begins in the journal, and its key there. */
export interface SessionAddress {
  journal: string
  offset: number
  session: Key
  /** The call that the holder of this address is asked to handle. */
  call?: Key
}

interface Host extends Books {
  readonly running: Set<Execution>
  readonly rejectionListeners: ReadonlySet<unknown>
  announceRejection(session: Session, rejection: Rejection): void
}

/**
 * Keeps an execution the same in every process that makes calls for it. They all append to one journal, and each
 * takes in the others' facts whenever an execution or an entry is asked something that they can change. No process
 * waits for another, so `spawnSync` works.
 */
export class SharedState extends Fold<Session, Entry> implements Sharing {
  /** In a guest, the place in the journal from which it learns of executions. */
  followedFrom = 0
  private readonly offsets = new WeakMap<Execution, number>()
  private guests = 0
  private isCatchingUp = false

  constructor(private readonly meter: Host) {
    super()
  }

  /** A process is alive that may make calls for any test, so it must know which ones run. */
  get hasGuests(): boolean {
    return this.guests > 0
  }

  /** Notes a process that was started from here, and gives the function to call when it has ended. */
  addGuest(): () => void {
    this.guests++
    for (const execution of this.meter.running) this.share(execution)
    return () => void this.guests--
  }

  addressOf(session: Session, call?: Entry): SessionAddress {
    let offset = this.share(session.execution)
    for (const execution of this.meter.running) offset = Math.min(offset, this.offsets.get(execution) ?? offset)
    const address = { journal: this.meter.journal.name, offset, session: session.key(), call: call?.key() }
    this.meter.journal.flush()
    return address
  }

  /** Describes an execution for other processes, once, and gives the place of that in the journal. */
  share(execution: Execution): number {
    const known = this.offsets.get(execution)
    if (known !== undefined) return known
    const { journal } = this.meter
    const key = execution.root.key()
    const offset = journal.follow()
    journal.add(['shared', key, describe(execution)])
    journal.flush()
    this.register(execution, offset)
    for (const child of execution.children) this.sessions.set(child.key(), child)
    for (const entry of execution.currentEntries()) this.bookings.set(entry.key(), entry)
    const isWaitedOn = execution.isGuarded || this.meter.rejectionListeners.size > 0
    if (isWaitedOn && execution.plan.test) this.keepLooking(execution)
    return offset
  }

  /** The session at an address that another process gave, and the call that it is asked to handle. */
  find({ session: key, call }: SessionAddress, fallback: Session): { session: Session; serving: Entry | undefined } {
    this.catchUp()
    const session = this.sessions.get(key) ?? fallback
    return { session, serving: call === undefined ? undefined : this.bookingFor(call, session) }
  }

  catchUp(beforeOwn = false): void {
    // Taking in a fact asks questions too. Later facts must not overtake the rest of these.
    if (this.isCatchingUp) return
    this.isCatchingUp = true
    try {
      for (const fact of this.meter.journal.news(beforeOwn)) this.add(fact)
    } finally {
      this.isCatchingUp = false
    }
  }

  protected override add(fact: Fact): void {
    const madeFor = fact[0] === 'usage' ? fact[4]?.madeFor : undefined
    const isNewInnerCall = madeFor !== undefined && this.bookings.get(fact[1] as Key)?.notes.madeFor === undefined
    super.add(fact)
    const inner = isNewInnerCall && this.bookings.get(fact[1] as Key)
    if (inner) this.bookings.get(madeFor)?.innerCalls.push(inner)
  }

  protected newChild(parent: Session, [, key, , name, role]: ChildFact): Session {
    const child = new Session(parent.execution, parent, name, role)
    child.knownAs = key
    return child
  }

  protected newBooking(key: Key, session: Session): Entry {
    const entry = newEntry(session, {}, key)
    session.execution.addEntry(entry, key)
    return entry
  }

  protected addToSession(session: Session, fact: SessionFact): void {
    if (fact[0] === 'rejected') this.meter.announceRejection(session, fact[2])
    else session.execution.adopt(fact)
  }

  protected addToFile(fact: FileFact): void {
    if (fact[0] !== 'shared') return
    const [, key, description] = fact
    const execution = new CopiedExecution(this.meter, description)
    execution.root.knownAs = key
    this.register(execution, this.followedFrom)
    if (description.identity.test) this.meter.running.add(execution)
    for (const earlier of description.history) this.add(earlier)
  }

  private register(execution: Execution, offset: number): void {
    execution.sharing = this
    this.offsets.set(execution, offset)
    this.sessions.set(execution.root.key(), execution.root)
  }

  /** A test that waits for its child asks nothing, and would not hear that the child was refused or got a 429. */
  private keepLooking(execution: Execution): void {
    after(LOOK_EVERY_MS, () => {
      // Asking for the outcome takes in the others' facts.
      if (execution.outcome) return
      execution.checkBudgets()
      this.keepLooking(execution)
    })
  }
}

function describe(execution: Execution): SharedExecution {
  const history: Fact[] = [
    ...execution.children.map((child) => child.fact()),
    ...execution.currentEntries().map((entry) => entry.fact()),
    ...execution.history(),
  ]
  const { budgets, isBackground = false, misconfigured, timeoutMs } = execution.plan
  // Another process does not hear which suite is open.
  const identity = { ...execution.identity(), suite: undefined }
  return { identity, budgets, isBackground, misconfigured, timeoutMs, history }
}

/** A guest's copy of an execution that another process runs. */
class CopiedExecution extends Execution {
  private readonly original: ExecutionIdentity

  constructor(meter: Host, { identity, budgets, isBackground, misconfigured, timeoutMs }: SharedExecution) {
    const { test, fixture } = identity
    const handle = test ? { identity: () => test, announce: () => identity.id } : undefined
    const plan = {
      position: identity,
      budgets,
      isBackground,
      misconfigured,
      timeoutMs,
      fixture,
      test: handle,
      isCopy: true,
    }
    super(meter, plan, (ended) => meter.running.delete(ended))
    this.original = identity
  }

  override identity(): ExecutionIdentity {
    return this.original
  }
}
