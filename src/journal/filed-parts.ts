import { type RawRecord, type RawSession, type RawTest, recordsOfAll } from '../domain/raw.js'
import type { Warning } from '../domain/schema.js'
import { Booking } from './fold.js'

// The parts that `FileFacts` folds a journal into.

/** Hears of a journal's facts as they are read. */
export interface FactListener {
  /** A record was added or, with a sign of -1, taken back. */
  record?(record: RawRecord, sign: number): void
  finished(test: RawTest): void
  /** A call can outlive its test, so a test can change after it has finished. */
  changed(test: RawTest): void
}

/** Whose sessions they are: a test's, or those outside tests. */
export class Owner {
  /** It is in the evidence for more than an unmetered program, whose record may yet be taken back. */
  isUsed = false
  hadRecords = false
  warningIfFailed: Warning | undefined

  constructor(readonly listener: FactListener | undefined) {}

  noteChange(): void {}
}

export class TestEntry extends Owner {
  finished = false

  constructor(
    readonly test: RawTest,
    readonly taskId: string,
    listener: FactListener | undefined,
  ) {
    super(listener)
  }

  /** A test is in the journal as soon as it starts a process, but in the evidence only once it has used a model. */
  get listed(): boolean {
    const { executions } = this.test
    if (this.isUsed || executions.some(({ attribution_doubt }) => attribution_doubt)) return true
    return this.hadRecords && (!this.finished || recordsOfAll(executions).length > 0)
  }

  override noteChange(): void {
    if (this.finished) this.listener?.changed(this.test)
  }
}

export interface SessionEntry {
  session: RawSession
  owner: Owner
}

/** Keeps a call's records at its place among those of its session. */
export class FiledCall extends Booking<SessionEntry> {
  private place: { list: RawRecord[]; at: number } | undefined

  protected count(sign: 1 | -1): void {
    const { records } = this
    const { owner } = this.session
    const first = records[0]
    if (!first) {
      this.place = undefined
      return
    }
    owner.noteChange()
    for (const record of records) owner.listener?.record?.(record, sign)
    if (sign > 0) this.putIn(first)
    else this.takeOut(first)
  }

  private putIn(first: RawRecord): void {
    const { session, owner } = this.session
    if (this.place?.list !== session.records) this.place = { list: session.records, at: session.records.length }
    session.records.splice(this.place.at, 0, ...this.records)
    owner.hadRecords = true
    owner.isUsed ||= first.usage_gap !== 'unmetered'
  }

  private takeOut(first: RawRecord): void {
    const { place } = this
    if (!place) return
    // The calls before it may have got more records, or fewer.
    if (place.list[place.at] !== first) place.at = place.list.lastIndexOf(first)
    place.list.splice(place.at, this.records.length)
  }
}
