import { type Json, object, tryParse } from '../../basics/json.js'
import type { Scope } from '../../context/host.js'
import { isOffline } from '../../domain/options.js'
import { unknownTokens } from '../../domain/tokens.js'
import type { Admission } from '../../meter/admission.js'
import { newEntry } from '../../meter/entry.js'
import type { Execution } from '../../meter/execution.js'
import type { Observer } from '../../meter/observer.js'
import type { CallEnding } from '../../wire/ending.js'
import type { ModelRequest } from '../../wire/request.js'
import { modelInQuery, type SocketEvent, type SocketProtocol, transcriberIn } from '../../wire/sockets.js'
import { swapInMessage } from '../../wire/swap.js'
import type { Capture } from '../capture.js'
import { swappedInHandshake } from './handshake.js'

export const UNREPLAYABLE = 'a call over a WebSocket cannot be recorded or replayed. Skip its test in replay'
const AS_LINES = (name: string) => (name === 'content-type' ? 'application/x-ndjson' : undefined)
const REQUEST_REJECTED = 400

/** How many responses each execution has had from sockets of metered servers. */
const responsesEnded = new WeakMap<Execution, number>()

interface Outgoing {
  text: string
  scope: Scope | undefined
  /** Sends the message, or this text in its place. */
  transmit(swapped?: string): void
}

/** The model calls on one WebSocket. Each response is a call. */
export class Conversation {
  /** Calls that were asked for, and whose responses have not begun. */
  private readonly asked: Observer[] = []
  private readonly answering = new Map<string | undefined, Observer>()
  /** Asked calls that have shown no content yet. One that the server began by itself gets no time to its first token. */
  private awaitingContent: Observer[] = []
  private model: string | undefined
  private swappedFrom: string | undefined
  private transcriber: string | undefined
  /** That of the client's last message. A response that the server starts by itself is booked to it. */
  private scope: Scope | undefined
  private refused = false
  /** The client's messages keep their order behind one that waits for its turn. */
  private readonly outbox: Outgoing[] = []
  private isWaitingForTurn = false
  private giveUpTurn: (() => void) | undefined
  /** The other end is a server of this run. If it relays a vendor's socket, it has counted each response already. */
  private readonly mayBeRelayed: boolean

  constructor(
    private readonly capture: Capture,
    private readonly protocol: SocketProtocol,
    private readonly url: URL,
    private readonly close: () => void,
  ) {
    this.scope = capture.host.scopes.getStore()
    const { session } = capture.attribute(this.scope)
    const named = modelInQuery(url.search)
    const swapped = named && swappedInHandshake(session, named)
    this.model = swapped || named
    if (swapped) this.swappedFrom = named
    this.mayBeRelayed = capture.servers.isMetered(url.host)
    // Audio alone makes a vendor respond, so where nothing may be spent the socket cannot stay open.
    const { mode } = session.execution.books.settings
    if (!this.mayBeRelayed && isOffline(mode)) this.admitAtOnce(this.model)
  }

  /** Passes on the client's message when it may go, unless it is refused. */
  send(text: string, transmit: Outgoing['transmit']): void {
    this.outbox.push({ text, transmit, scope: this.capture.host.scopes.getStore() })
    this.sendOutbox()
  }

  receive(text: string): void {
    if (this.awaitingContent.length > 0 && this.protocol.content.test(text)) this.noteContent(text)
    const message = this.read(text)
    const event = message && this.protocol.eventIn(message)
    if (!message || !event) return
    if (event.step === 'rejected') {
      const status = typeof message.status === 'number' ? message.status : REQUEST_REJECTED
      this.asked.shift()?.respond({ status, header: AS_LINES })
      this.closeIfRefusedAndIdle()
      return
    }
    if (this.mayBeRelayed && (event.step === 'begin' || this.wasCountedByRelay())) return
    const known = event.step === 'whole' ? undefined : this.answering.get(event.id)
    if (known && event.step === 'begin') return
    const observer = known ?? this.begin(event)
    observer?.write(Buffer.from(`${JSON.stringify(message)}\n`))
    if (event.step === 'begin') return
    if (event.step === 'end') this.answering.delete(event.id)
    observer?.end('complete')
    this.closeIfRefusedAndIdle()
  }

  end(ending: CallEnding): void {
    this.giveUpTurn?.()
    this.outbox.length = 0
    for (const observer of [...this.asked.splice(0), ...this.answering.values()]) observer.end(ending)
    this.answering.clear()
  }

  private noteContent(text: string): void {
    const waiting = this.awaitingContent.filter(({ ended }) => !ended)
    const { response_id } = object(tryParse(text))
    const speaking = typeof response_id === 'string' ? this.answering.get(response_id) : waiting[0]
    if (speaking && waiting.includes(speaking)) speaking.contentBegan()
    this.awaitingContent = waiting.filter((observer) => observer !== speaking)
  }

  private sendOutbox(): void {
    while (!this.isWaitingForTurn && this.outbox.length > 0) this.sendInTurn(this.outbox.shift() as Outgoing)
  }

  private sendInTurn({ text, scope, transmit }: Outgoing): void {
    if (this.refused) return
    const { protocol, capture } = this
    this.scope = scope ?? this.scope
    const swapped = this.swapIn(text)
    const message = this.read(swapped ?? text)
    const isBusy = protocol.oneAtATime && this.asked.length + this.answering.size > 0
    if (!message || !protocol.asks(message) || isBusy || this.mayBeRelayed) {
      transmit(swapped)
      return
    }
    this.isWaitingForTurn = true
    this.giveUpTurn = capture.admitInTurn(this.requestFor(this.model, swapped ?? text), this.scope, (admission) => {
      this.isWaitingForTurn = false
      const observer = this.take(admission)
      if (observer) this.asked.push(observer)
      if (observer) this.awaitingContent.push(observer)
      if (!this.refused) transmit(swapped)
      this.sendOutbox()
    })
  }

  /** The text to send in its place, if the message names a model that is swapped. */
  private swapIn(text: string): string | undefined {
    if (this.mayBeRelayed || !text.includes('"model"')) return undefined
    const rename = this.capture.renameIn(this.scope)
    if (!(rename || this.swappedFrom) || !this.protocol.modelIn(object(tryParse(text)))) return undefined
    const swap = rename && swapInMessage(text, rename)
    this.swappedFrom = swap?.from
    return swap?.text
  }

  private read(text: string): Json | undefined {
    if (!this.protocol.marks.test(text)) return undefined
    const message = object(tryParse(text))
    this.model = this.protocol.modelIn(message) ?? this.model
    this.transcriber = transcriberIn(message) ?? this.transcriber
    return message
  }

  /** Gemini's responses have no id, so the relay's calls are matched with those that end here by their number. */
  private wasCountedByRelay(): boolean {
    const { execution } = this.capture.attribute(this.scope).session
    const ended = (responsesEnded.get(execution) ?? 0) + 1
    responsesEnded.set(execution, ended)
    return execution.currentEntries().filter(({ records }) => records[0]?.api === this.api).length >= ended
  }

  private get api(): string {
    return `${this.protocol.format.name}-stream`
  }

  private begin({ step, id }: SocketEvent): Observer | undefined {
    const model = step === 'whole' ? this.transcriber : this.model
    const observer = (step === 'whole' ? undefined : this.asked.shift()) ?? this.admitUnasked(model)
    if (!observer) return undefined
    observer.respond({ status: 200, header: AS_LINES })
    if (step === 'begin') this.answering.set(id, observer)
    return observer
  }

  /** For a response that the vendor began unasked. If refused, the socket closes, and what it used so far is unknown. */
  private admitUnasked(model: string | undefined): Observer | undefined {
    if (this.refused) return undefined
    const observer = this.admitAtOnce(model)
    if (observer) return observer
    const name = model ?? null
    const record = { model: name, requested_model: name, tokens: unknownTokens(), api: this.api }
    newEntry(this.capture.attribute(this.scope).session).write([{ ...record, origin: 'live', usage_gap: 'abandoned' }])
    return undefined
  }

  private admitAtOnce(model: string | undefined): Observer | undefined {
    return this.take(this.capture.admit(this.requestFor(model, ''), this.scope))
  }

  private requestFor(model: string | undefined, body: string): ModelRequest {
    const { host, pathname: path } = this.url
    return {
      route: { format: this.protocol.format, model, distinctive: true, customary: true },
      method: 'GET',
      host,
      path,
      body,
      header: () => undefined,
      swappedFrom: model === this.model ? this.swappedFrom : undefined,
      unreplayable: UNREPLAYABLE,
      unchangeable: 'is on a WebSocket whose model was set earlier. Open the socket inside the test',
    }
  }

  private take(admission: Admission): Observer | undefined {
    if (admission.action !== 'pass') {
      this.refuse()
      return undefined
    }
    admission.observer.onDeadline(() => this.refuse())
    return admission.observer
  }

  /** Responses that were admitted are billed either way, so the socket closes once their counts are in. */
  private refuse(): void {
    this.refused = true
    this.closeIfRefusedAndIdle()
  }

  private closeIfRefusedAndIdle(): void {
    const calls = [...this.asked, ...this.answering.values()]
    if (this.refused && calls.every(({ ended }) => ended)) this.close()
  }
}
