import type { RawRecord } from '../domain/raw.js'
import type { CallNotes, ChildFact, Fact, FileFact, Key, SessionFact } from './facts.js'

/** One call as the journal has it so far, in a session of type `S`. */
export abstract class Booking<S> {
  records: readonly RawRecord[] = []
  private move: { session: S; premiumRequests: number | undefined } | undefined

  constructor(
    public session: S,
    public notes: CallNotes = {},
  ) {}

  /** Replaces the records. A move still holds, since the process that writes them may not have heard of it. */
  takeUsage(bookedTo: S, given: readonly RawRecord[], notes: CallNotes): void {
    const { session = bookedTo, premiumRequests: premium_requests } = this.move ?? {}
    const first = given[0]
    const hasPremium = first && typeof premium_requests === 'number'
    this.count(-1)
    this.session = session
    this.records = hasPremium ? given.with(0, { ...first, premium_requests }) : given
    this.notes = notes
    this.count(1)
  }

  takeMove(session: S, premiumRequests: number | undefined): void {
    this.move = { session, premiumRequests }
    this.takeUsage(session, this.records, this.notes)
  }

  /** Counts the records in their session or, with a sign of -1, takes them out again. */
  protected abstract count(sign: 1 | -1): void
}

/**
 * How facts add up to sessions and calls. The main process builds evidence with it, and a meter learns through it what
 * other processes have done, so the two cannot disagree. A fact about a session that is not known here is left out.
 */
export abstract class Fold<S, B extends Booking<S>> {
  readonly sessions = new Map<Key, S>()
  readonly bookings = new Map<Key, B>()

  /** The call with this key, which its process may not have written yet. */
  bookingFor(key: Key, session: S): B {
    const known = this.bookings.get(key)
    if (known) return known
    const booking = this.newBooking(key, session)
    this.bookings.set(key, booking)
    return booking
  }

  protected add(fact: Fact): void {
    switch (fact[0]) {
      case 'child': {
        const parent = this.sessions.get(fact[2])
        if (parent) this.sessions.set(fact[1], this.newChild(parent, fact))
        break
      }
      case 'usage': {
        const session = this.sessions.get(fact[2])
        if (session) this.bookingFor(fact[1], session).takeUsage(session, fact[3], fact[4] ?? {})
        break
      }
      case 'moved': {
        const session = this.sessions.get(fact[2])
        if (session) this.bookingFor(fact[1], session).takeMove(session, fact[3])
        break
      }
      case 'stop':
      case 'clock':
      case 'vendor':
      case 'doubt':
      case 'beside':
      case 'input':
      case 'output':
      case 'score':
      case 'transcript':
      case 'end':
      case 'rejected':
      case 'warning_if_failed': {
        const session = this.sessions.get(fact[1])
        if (session) this.addToSession(session, fact)
        break
      }
      default:
        this.addToFile(fact)
    }
  }

  protected abstract newChild(parent: S, fact: ChildFact): S
  protected abstract newBooking(key: Key, session: S): B
  protected abstract addToSession(session: S, fact: SessionFact): void
  protected abstract addToFile(fact: FileFact): void
}
