import { after, elapsed, isoTime, wallTime } from '../basics/clock.js'
import { isOffline } from '../domain/options.js'
import type { RawRecord } from '../domain/raw.js'
import { type CallNotes, GLOBAL_JOURNAL } from '../journal/facts.js'
import type { RecordedAnswer } from '../replay/player.js'
import type { Recorder } from '../replay/recorder.js'
import type { CallEnding } from '../wire/ending.js'
import type { Answer } from '../wire/format.js'
import type { ModelRequest } from '../wire/request.js'
import type { RequestShape } from '../wire/request-shape.js'
import type { Fault } from '../wire/vendor-fault.js'
import { AnswerBody } from './answer-body.js'
import { type Attribution, type Caller, poolFor, reportDoubt } from './attribution.js'
import { noteReply } from './bystanders.js'
import { type CallFacts, factsOf, gapOf, recordsFor, wasModelCall } from './call-records.js'
import { noteBlame, noteRejection, type RejectedCall } from './call-rejection.js'
import type { CallWatch } from './call-watch.js'
import { cautiousEstimate } from './charge.js'
import { newEntry } from './entry.js'
import type { Entry, Execution } from './execution.js'
import { refusalOf, refuse } from './guards.js'
import { learnRoute } from './learnt-routes.js'
import { meterOf, type OpenCall } from './meter.js'
import type { AnswerHead, Observer } from './observer.js'
import { bookBesideInnerCalls, bookIfCopy, isForwarded, wasRelayed } from './own-hop.js'
import type { CallTurn } from './turn.js'

/** How long the counts of a finished model are waited for, once its caller has left. */
const READ_ON_MS = 1500

/** A stream that is left unread for this long may be waiting for the very call that waits for it. */
const STALLED_MS = 250

const NOT_RECORDED =
  'A model call of a global setup, or one that its server made for no known test, went out live and was not recorded. Move that to beforeAll.'

const NETWORK_ERROR: Fault = { blame: 'vendor', name: 'network error' }
const NO_ANSWER: Answer = { usage: [] }

export interface CallPlan {
  attribution: Attribution
  request: ModelRequest
  shape: RequestShape
  origin: RawRecord['origin']
  /** The request that the caller, a server, is handling. */
  served: Entry | undefined
  process: string | undefined
  turn: CallTurn | undefined
}

/** One exchange on a model route, from its admission to its last record. */
export class Call implements Observer, OpenCall {
  ended = false
  private readonly attribution: Attribution
  private readonly execution: Execution
  private readonly entry: Entry
  private readonly facts: CallFacts
  /** Only until the call ends. It lives as long as its response, and prompts are large. */
  private request: ModelRequest | undefined
  private rejected: RejectedCall | undefined
  private readonly turn: CallTurn | undefined
  /** Set if the suite itself answers the request, and so means any failure. */
  private staged: true | undefined
  private head: AnswerHead | undefined
  private body: AnswerBody | undefined
  private recorder: Recorder | undefined
  private watch: CallWatch | undefined
  private sentAt = wallTime()
  private arrivedAt: number | undefined
  private lastProgress: { size: number; at: number } | undefined
  private releaseDeadline: (() => void) | undefined
  private onCounted: (() => void) | undefined
  private readingOn: Promise<void> | undefined

  constructor({ attribution, request, shape, origin, served, process, turn }: CallPlan) {
    const uncertain = attribution.rivals.length > 0 || undefined
    this.attribution = attribution
    this.request = request
    this.execution = attribution.session.execution
    this.facts = factsOf(request, shape, { origin, process, attribution: uncertain && 'uncertain' })
    this.facts.common.started_at = isoTime(this.sentAt)
    this.facts.common.waited_ms = turn?.waitedMs
    this.turn = turn
    this.staged = origin === 'mock' || request.toMeteredServer || undefined
    const relayedTo = request.mayBeRelayed ? request.host : undefined
    const notes = {
      uncertain,
      madeFor: served?.key(),
      reserved: turn?.reservation,
      relayedTo,
      toOwnServer: request.toMeteredServer || undefined,
    }
    this.entry = newEntry(attribution.session, notes, undefined, poolFor(attribution))
    served?.innerCalls.push(this.entry)
    this.watch = meterOf(this.execution).profiler?.watch(request, attribution.session)
  }

  get sender(): Caller {
    return { session: this.entry.session, serving: this.entry, isInHook: this.attribution.isInHook }
  }

  get needsControl(): boolean {
    return this.facts.shape.streams || this.hasDeadline
  }

  get holdsTurn(): boolean {
    return !this.entry.session.isJudging && !this.entry.notes.uncertain
  }

  /** A JSON answer is billed already and comes at once, so it is worth a short wait when a file ends. */
  get endsSoon(): boolean {
    return this.readingOn !== undefined || this.head?.header('content-type')?.includes('application/json') === true
  }

  /** Books the call as one without an answer, which is what a crash would leave of it. */
  begin(): void {
    this.book(NO_ANSWER, 'no_answer')
    this.watch?.handOverPrompt()
  }

  startRecording(request: ModelRequest): void {
    const { books } = this.execution
    const { recordings, settings, journal } = books
    if (settings.mode !== 'record' && settings.mode !== 'auto') return
    const isGlobal = journal.name === GLOBAL_JOURNAL
    // Replay lets a request to the user's own app pass, so there is nothing to warn of.
    if ((request.unreplayable || isGlobal) && this.facts.shape.likelihood === 'unlikely') return
    if (isGlobal) books.warn('not_recorded', NOT_RECORDED)
    else this.recorder = recordings?.record(this.execution.identity(), request)
  }

  /** Books a recorded answer in the vendor's place. */
  replay({ status, headers, chunks, open, staged, times, broke, isInRealTime }: RecordedAnswer): void {
    this.staged ||= staged || undefined
    const { first_byte_ms, first_token_ms, duration_ms } = times ?? {}
    Object.assign(this.facts.common, { first_byte_ms, first_token_ms, duration_ms })
    if (this.watch) this.watch.recordedAt = times?.started_at
    if (!broke) this.respond({ status, header: (name) => headers[name] })
    for (const chunk of chunks) this.write(chunk)
    this.end(broke ?? (open ? 'abandoned' : 'complete'))
    if (this.entry.records.length > 0 && !isInRealTime) this.execution.noteReplayed(this.entry.session, times)
  }

  sending(): Error | undefined {
    if (this.ended || this.head) return undefined
    this.sentAt = wallTime()
    this.facts.common.started_at = isoTime(this.sentAt)
    if (this.facts.shape.likelihood === 'unlikely') return undefined
    const stop = refusalOf(this.attribution, { billed: this.facts.common.origin === 'live', hasTurn: true })
    if (stop) this.end('withdrawn')
    else this.turn?.sending()
    return stop?.error
  }

  sent(request: ModelRequest): void {
    if (this.ended) return
    this.request = request
    this.watch = meterOf(this.execution).profiler?.watch(request, this.entry.session)
    this.watch?.handOverPrompt()
  }

  onDeadline(abort: (error: Error) => void): void {
    if (!this.hasDeadline || this.ended) return
    this.releaseDeadline = this.execution.deadline?.covers(() => {
      this.end('abandoned')
      if (this.execution.stop) abort(this.execution.stop.error)
    })
  }

  respond(head: AnswerHead): boolean {
    if (this.ended) return false
    const { common, route } = this.facts
    const accepted = isAccepted(head.status)
    this.head = head
    this.replied()
    // A short answer can have arrived whole before its caller is shown the headers.
    common.first_byte_ms ??= this.sinceSent()
    if (head.mocked && common.origin === 'live') {
      common.origin = 'mock'
      this.staged = true
      // The call was booked as live, and its answer may never be read.
      if (this.entry.records.length > 0) this.begin()
    }
    this.recorder?.respond(head.status, head.header, this.staged)
    const transcript = accepted ? this.watch?.transcript : undefined
    transcript?.respond(head.header)
    this.body = new AnswerBody(accepted ? route.format : undefined, head, [this.recorder, transcript])
    meterOf(this.execution).answering.add(this)
    if (accepted) return true
    this.settle('complete')
    this.releaseDeadline?.()
    if (!this.recorder && !(this.rejected && head.status < 500)) this.end('complete')
    return !this.ended
  }

  write(chunk: Uint8Array): void {
    const { body } = this
    if (this.ended || !body) return
    const learntCounts = body.write(chunk)
    if (body.hasContent) this.contentBegan()
    // The first counts and the final ones are booked as they come, in case the stream is never read to its end.
    const { shape } = this.facts
    const { answer } = body
    if (!(learntCounts || answer.isOver) || shape.likelihood === 'unlikely' || isForwarded(this.entry, shape)) return
    // The next request may repeat this answer, so its recorder must know by then what was blanked here.
    if (answer.isOver) {
      this.end('complete')
      return
    }
    if (answer.final) this.stampDuration()
    this.book(answer, answer.final ? undefined : 'no_answer')
    if (answer.final) this.onCounted?.()
  }

  contentBegan(): void {
    const { common } = this.facts
    // A recording that lacks the time cannot supply it.
    if (common.origin !== 'replay') common.first_token_ms ??= this.sinceSent()
  }

  endParsed(text: string, value: unknown): void {
    if (!this.ended) this.body?.takeParsed(text, value)
    this.end('complete')
  }

  arrived(): void {
    this.arrivedAt ??= wallTime()
  }

  leaving(): Promise<void> | undefined {
    const answer = this.body?.answer
    if (this.ended || !answer?.modelFinished || (answer.final && answer.usage.length > 0)) return undefined
    this.readingOn ??= new Promise((resolve) => {
      this.onCounted = resolve
      after(READ_ON_MS, resolve)
    })
    return this.readingOn
  }

  /** A stream that nobody reads may never show its counts, and a loop of those must not get past a guard. */
  chargeIfUnattended(): void {
    const unattended = this.readingOn !== undefined || this.head?.isBeingRead?.() === false
    const awaitsCounts = this.entry.records[0]?.usage_gap === 'no_answer' && !this.entry.notes.estimate
    if (!unattended || !awaitsCounts || !this.facts.shape.streams) return
    this.entry.write(this.entry.records, this.estimateFor(this.entry.records))
  }

  /** For a call that waits for this one. A slow reader is no reason to give up on its counts. */
  chargeIfStalled(): void {
    const size = this.body?.size ?? 0
    if (this.lastProgress?.size !== size) this.lastProgress = { size, at: wallTime() }
    else if (wallTime() - this.lastProgress.at > STALLED_MS) this.chargeIfUnattended()
  }

  end(ending: CallEnding, mocked?: boolean): void {
    if (mocked) this.staged = true
    if (this.ended) return
    this.ended = true
    this.replied()
    this.releaseDeadline?.()
    meterOf(this.execution).answering.delete(this)
    this.body?.end()
    if (!this.head || isAccepted(this.head.status)) this.settle(ending)
    if (this.rejected) noteBlame(this.rejected, this.body?.errorText)
    this.request = this.rejected = undefined
    this.turn?.ended(this.entry.notes.forwarded ? this.entry.innerCalls[0]?.records : this.entry.records)
    this.watch?.end()
    this.onCounted?.()
    const { route, shape } = this.facts
    if (this.entry.notes.forwarded) this.recorder?.passedOn()
    else if (route.polls !== undefined || this.wasModelCall(ending))
      this.recorder?.end(ending, this.facts.common, this.body)
    else if (shape.receiver === 'app or fake vendor') this.recorder?.passedOn()
    else this.recorder?.dismiss()
  }

  private get hasDeadline(): boolean {
    return this.execution.deadline !== undefined && this.facts.shape.likelihood !== 'unlikely' && this.holdsTurn
  }

  private replied(): void {
    if (this.facts.shape.likelihood !== 'unlikely') noteReply(this.attribution)
  }

  private wasModelCall(ending: CallEnding): boolean {
    const forwarded = isForwarded(this.entry, this.facts.shape)
    return wasModelCall(this.facts, { status: this.head?.status, answer: this.body?.answer, ending, forwarded })
  }

  private settle(ending: CallEnding): void {
    const { execution, facts, head, body } = this
    const answer = body?.answer ?? NO_ANSWER
    if (facts.route.polls !== undefined) {
      // Results that were read in part would pass for the whole batch.
      const isWhole = answer.final || (ending === 'complete' && !body?.tooLarge)
      if (isWhole) meterOf(execution).awaitingPoll.get(facts.route.polls)?.adopt(facts.route.polls, answer)
      return
    }
    if (!this.wasModelCall(ending)) {
      this.takeBack()
      return
    }

    if (head && !isAccepted(head.status)) this.reject(head)
    else {
      this.noteFault(ending)
      if (ending === 'unsent' || ending === 'withdrawn') this.takeBack()
      else this.bookAnswer(answer, ending)
    }
  }

  private noteFault(ending: CallEnding): void {
    const { request, entry } = this
    const isLost = ending === 'complete' ? this.body?.lacksItsEnd : ending === 'network_error' || ending === 'unsent'
    const fault = this.body?.fault ?? (isLost ? NETWORK_ERROR : undefined)
    if (!fault || !request || entry.notes.forwarded) return
    this.execution.faults.failed(entry.session, request, { ...fault, isStaged: this.staged }, this.sentAt)
  }

  private reject(head: AnswerHead): void {
    const { entry, sentAt, facts } = this
    const rejected = {
      session: entry.session,
      request: this.request as ModelRequest,
      head,
      sentAt,
      staged: this.staged,
      fields: facts.common,
    }
    this.takeBack()
    noteRejection(rejected, this.watch?.transcript?.save())
    if (entry.notes.forwarded) return
    this.rejected = rejected
    noteBlame(rejected)
  }

  private bookAnswer(answer: Answer, ending: CallEnding): void {
    const { execution, facts, entry } = this
    const gap = gapOf(answer, ending, this.body)
    if (gap && answer.id) meterOf(execution).awaitingPoll.set(answer.id, this)
    this.stampDuration()
    if (entry.notes.forwarded) {
      bookBesideInnerCalls(entry, recordsFor(facts, answer, this.body?.streamed, gap))
      return
    }
    this.book(answer, gap)
    if (wasRelayed(entry, facts.host)) this.takeBack()
    else bookIfCopy(entry, entry.records)
    // Only its answer showed what it was. It is known from here on, and it should not have gone out.
    if (facts.shape.likelihood === 'unlikely') learnRoute(execution, facts)
    const { mode } = execution.books.settings
    if (facts.common.origin === 'live' && isOffline(mode)) {
      const message = `no recording matches POST ${facts.pathname}, which only its answer showed to be a model call. Record it`
      refuse(this.attribution, { classification: 'failed', message, replayMiss: true })
    }
  }

  /** Takes the usage that a poll has fetched. */
  adopt(id: string, answer: Answer): void {
    if (answer.usage.length === 0) return
    meterOf(this.execution).awaitingPoll.delete(id)
    this.book({ ...answer, id }, undefined)
  }

  private stampDuration(): void {
    this.facts.common.duration_ms ??= this.sinceSent()
  }

  private sinceSent(): number {
    return elapsed(this.sentAt, this.arrivedAt ?? wallTime())
  }

  private book(answer: Answer, gap: RawRecord['usage_gap']): void {
    const { entry } = this
    if (entry.notes.replaced) return
    const records = recordsFor(this.facts, answer, this.body?.streamed, gap)
    // Until there is an answer, or will be none, the request may not have left yet.
    if (records[0] && (this.head || this.ended)) this.watch?.annotate(records[0], answer)
    const cutOff = gap === 'abandoned' || gap === 'network_error' || gap === 'vendor_error' || gap === 'queued'
    const staysEstimated = gap === 'no_answer' && entry.notes.estimate !== undefined
    if (entry.notes.uncertain && entry.records.length === 0) reportDoubt(this.attribution)
    entry.write(records, cutOff || staysEstimated ? this.estimateFor(records) : { estimate: undefined })
  }

  private takeBack(): void {
    if (!this.entry.notes.replaced && this.entry.records.length > 0) this.entry.write([])
  }

  private estimateFor([first]: readonly RawRecord[]): CallNotes {
    const { requestLength } = this.facts
    const vendorStopped = first?.usage_gap === 'vendor_error' || this.body?.answer.modelFinished === true
    const exchange = { requestLength, answerBytes: this.body?.size ?? 0, vendorStopped }
    return { estimate: first && cautiousEstimate(first.tokens, exchange) }
  }
}

const isAccepted = (status: number): boolean => status >= 200 && status < 300
