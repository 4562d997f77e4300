import type { CallEnding } from '../wire/ending.js'
import type { Header } from '../wire/format.js'
import type { ModelRequest } from '../wire/request.js'
import type { Caller } from './attribution.js'

export interface AnswerHead {
  status: number
  header: Header
  /** The body will come as it is on the wire, with its `Content-Encoding`. */
  encoded?: boolean
  /** An in-process mock gave the answer. */
  mocked?: boolean
  /** Whether the caller is waiting for more of the body at this moment. Absent if bytes come without being asked for. */
  isBeingRead?(): boolean
}

/** Takes the response to a request that the meter let pass. None of its methods throws. */
export interface Observer {
  readonly ended: boolean
  /** What a metered server that receives the request must know about its sender. */
  readonly sender: Caller
  /** The call may have to be aborted, or read to its end after the caller has left. */
  readonly needsControl: boolean
  /** Asks again just before the first byte leaves, after any wait for a connection. Gives the refusal, if there is one. */
  sending(): Error | undefined
  /** Takes the whole request, where it was let pass before its body was known. */
  sent(request: ModelRequest): void
  /** Has `max_seconds` abort the exchange. */
  onDeadline(abort: (error: Error) => void): void
  /** Says whether the body is of interest. */
  respond(head: AnswerHead): boolean
  write(chunk: Uint8Array): void
  /** The first content has come, for a source that shows `write` only some of the answer. */
  contentBegan(): void
  /** Takes a whole body that the caller has parsed already, and ends. */
  endParsed(text: string, value: unknown): void
  /** The last byte has reached this process, whenever the caller may read it. */
  arrived(): void
  /**
   * The caller is leaving. If the model has finished and only its counts are missing, the source should read on until
   * the promise settles, which is soon.
   */
  leaving(): Promise<void> | undefined
  /** `mocked` is for an error that a mock gave in place of an answer. */
  end(ending: CallEnding, mocked?: boolean): void
}
