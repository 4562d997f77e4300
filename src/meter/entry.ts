import type { RawRecord } from '../domain/raw.js'
import type { CallNotes, Key, UsageFact } from '../journal/facts.js'
import { Booking } from '../journal/fold.js'
import type { BudgetPool } from './budget-pool.js'
import { type Charge, chargeOf, NO_CHARGE } from './charge.js'
import type { Entry, Session } from './execution.js'

/** `key` is given for a call that another process has put in the journal, and `pool` for an uncertain one of this. */
export const newEntry = (session: Session, notes: CallNotes = {}, key?: Key, pool?: BudgetPool): Entry =>
  new BookEntry(session, notes, key, pool)

class BookEntry extends Booking<Session> implements Entry {
  /** The calls that a server of this run made while it handled this request. */
  readonly innerCalls: Entry[] = []
  private charge = NO_CHARGE

  constructor(
    session: Session,
    notes: CallNotes,
    private knownAs: Key | undefined,
    private readonly pool: BudgetPool | undefined,
  ) {
    super(session, notes)
  }

  get wasForwarded(): boolean {
    this.session.execution.sharing?.catchUp()
    return this.notes.forwarded === true
  }

  get wasTakenBack(): boolean {
    this.session.execution.sharing?.catchUp()
    return this.records.length === 0
  }

  /** Its key in the journal. Asking for it gives it its place among its execution's calls. */
  key(): Key {
    if (this.knownAs === undefined) {
      this.knownAs = this.session.execution.books.journal.nextKey()
      this.session.execution.addEntry(this, this.knownAs)
    }
    return this.knownAs
  }

  fact(): UsageFact {
    return ['usage', this.key(), this.session.key(), this.records, this.notes]
  }

  /** Replaces the records in the journal, the totals, the budgets and the run cap. With none, the call is taken back. */
  write(records: readonly RawRecord[], notes?: CallNotes): void {
    const { session } = this
    const { execution } = session
    const { journal, cap } = execution.books
    const before = this.chargeToCap()
    this.takeUsage(session, records, notes ? { ...this.notes, ...notes } : this.notes)
    // Only other processes read the notes.
    journal.add(execution.isShared ? this.fact() : ['usage', this.key(), session.key(), records])
    journal.flush()
    cap?.replace(before, this.chargeToCap())
    execution.checkBudgets()
  }

  /** Gives the call to another session of its execution. That holds whatever its own process writes later. */
  moveTo(session: Session, premiumRequests?: number): void {
    if (session === this.session && premiumRequests === undefined) return
    const { journal } = session.execution.books
    this.takeMove(session, premiumRequests)
    journal.add(['moved', this.key(), session.key(), premiumRequests])
    journal.flush()
  }

  protected count(sign: 1 | -1): void {
    const { session, records, notes, pool } = this
    const { execution } = session
    const { books, budget, plan } = execution
    session.count(records, sign)
    if (sign > 0 && records.length > 0) execution.noteUsage(this)
    if (sign > 0 && records[0] && !notes.toOwnServer) books.vendorAnswers.add(records[0], execution)
    if (sign > 0 && (budget || pool || books.cap || plan.sharedLimit))
      this.charge = chargeOf(records, notes, books.prices)
    if (!session.isJudging && !notes.uncertain) budget?.count(this.charge, sign)
    pool?.uncertain.count(this.charge, sign)
    plan.sharedLimit?.count(this.charge, sign, records[0]?.origin === 'live')
  }

  private chargeToCap(): Charge {
    return this.records[0]?.origin === 'live' ? this.charge : NO_CHARGE
  }
}
