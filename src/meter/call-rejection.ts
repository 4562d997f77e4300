import { isoTime, wallTime } from '../basics/clock.js'
import type { RawRecord } from '../domain/raw.js'
import type { ModelRequest } from '../wire/request.js'
import { retryAfterMs } from '../wire/retry-after.js'
import { faultOf } from '../wire/vendor-fault.js'
import type { Session } from './execution.js'
import { meterOf } from './meter.js'
import type { AnswerHead } from './observer.js'
import { swapNotes } from './swap.js'

/** A call that the vendor has turned down. */
export interface RejectedCall {
  session: Session
  request: ModelRequest
  head: AnswerHead
  sentAt: number
  staged: true | undefined
  fields: Pick<RawRecord, 'requested_model' | 'first_byte_ms' | 'waited_ms'>
}

/** Notes it as soon as its status is known. An SDK that retries never reads the error. */
export function noteRejection(call: RejectedCall, transcript: string | undefined): void {
  const { session, head, sentAt, staged, fields } = call
  const meter = meterOf(session.execution)
  const rejection = {
    status: head.status,
    model: fields.requested_model ?? undefined,
    staged,
    started_at: isoTime(sentAt),
    duration_ms: fields.first_byte_ms,
    waited_ms: fields.waited_ms,
    retry_after_ms: retryAfterMs(head.header, wallTime()),
    transcript,
  }
  meter.journal.add(['rejected', session.key(), rejection])
  meter.journal.flush()
  meter.announceRejection(session, rejection)
}

/** Says who is to blame. The error's text can change that, so it is said again once that has been read. */
export function noteBlame({ session, request, head, sentAt, staged, fields }: RejectedCall, errorText?: string): void {
  const { faults, books } = session.execution
  const { status } = head
  const fault = faultOf(status, errorText)
  if (fault) faults.failed(session, request, { ...fault, isStaged: staged }, sentAt)
  const mayBeTheSwap = request.swappedFrom && status >= 400 && fault?.blame !== 'vendor'
  if (mayBeTheSwap && errorText !== undefined)
    swapNotes().noteRejected(books, request, fields.requested_model, status, errorText)
}
