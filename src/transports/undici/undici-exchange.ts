import { LIMITS } from '../../basics/limits.js'
import {
  onUndiciData,
  onUndiciStart,
  type UndiciEvent,
  type UndiciMessage,
  type UndiciRequest,
} from '../../basics/undici-internals.js'
import type { Scope } from '../../context/host.js'
import type { Admission } from '../../meter/admission.js'
import type { Observer } from '../../meter/observer.js'
import { bodyText } from '../../wire/body-text.js'
import { endingOf } from '../../wire/ending.js'
import type { ModelRequest } from '../../wire/request.js'
import type { Route } from '../../wire/routes.js'
import { isSigned, type RequestChange, swapModel } from '../../wire/swap.js'
import type { Capture } from '../capture.js'
import { headerIn, pairsOf } from '../headers.js'
import { watchForMock } from '../mocks.js'

const UNREPLAYABLE =
  "a call that bypasses the global fetch cannot be recorded or replayed. Wrap the client's fetch in captureFetch from quickstarted/test"
export const MISSING = "undici lacks the request's methods that we follow"

/** One request on a model route that no `fetch` of ours carries. */
export class UndiciExchange {
  private observer: Observer | undefined
  /** The swap that the meter has asked for. */
  private swap: RequestChange | undefined
  private refusal: Error | undefined
  private asked = false
  private giveUpTurn: (() => void) | undefined
  private abort: ((error: Error) => void) | undefined
  private socket: UndiciMessage['socket'] | undefined
  private wasMocked: (() => boolean) | undefined
  /** As the caller made it, without its body. */
  private readonly described: ModelRequest

  constructor(
    private readonly capture: Capture,
    private readonly request: UndiciRequest,
    private readonly target: { route: Route; host: string; scope: Scope | undefined },
  ) {
    const { method, path, body, contentLength } = request
    const { route, host } = target
    const header = headerIn(request.headers)
    this.described = { route, method, path, host, header, body: undefined, unreplayable: UNREPLAYABLE }
    const followsStart = onUndiciStart(request, (abort) => this.start(abort))
    const followsData = onUndiciData(request, (chunk) => this.observer?.write(chunk))
    if (!followsStart || !followsData) capture.lacks(MISSING)

    const hasKnownEnd = typeof contentLength === 'number' && contentLength <= LIMITS.payloadBytes
    if (typeof body === 'string' || ArrayBuffer.isView(body)) this.askWith(Buffer.from(body as string))
    else if (hasKnownEnd && isGenerator(body)) request.body = this.askBeforeSending(body, this.prepareSwap())
    else this.askAtOnce(body ? undefined : '')
  }

  notice(event: UndiciEvent, { socket, response, error }: UndiciMessage): void {
    if (event === 'request:error') this.giveUpTurn?.()
    // Without a connection the body is never pulled, so the meter was not asked. In replay it must still see the miss.
    if (event === 'request:error' && !this.asked) this.askAtOnce(undefined)
    const { observer } = this
    if (event === 'client:sendHeaders') {
      this.socket = socket
      this.wasMocked = watchForMock(socket)
      this.capture.servers.noteSender(socket, observer?.sender ?? this.target.scope)
    } else if (event === 'request:headers' && response.statusCode >= 200) {
      const header = headerIn(response.headers)
      observer?.respond({ status: response.statusCode, header, encoded: true, mocked: this.wasMocked?.() })
    } else if (event === 'request:trailers') observer?.end('complete')
    else if (event === 'request:error') observer?.end(endingOf({ sent: this.abort !== undefined, error }))
  }

  /** For a request without a body, or with a stream or a form, which we can neither read nor hold back. */
  private askAtOnce(body: string | undefined): void {
    this.asked = true
    this.take(this.capture.admit({ ...this.described, body }, this.target.scope))
    if (this.swap) this.change(this.swap)
  }

  private askWith(bytes: Buffer): void {
    const { request } = this
    const admission = this.ask(bytes)
    if (this.swap) this.change(this.swap)
    if (this.observer || this.refusal) return
    // It must wait for its turn, so its body becomes a generator: undici writes nothing before the first piece.
    // undici fixes the head before it asks for that piece, though, so a swap has to be made now.
    const swap = this.swapOf(bytes)
    if (swap) this.change(swap)
    request.contentLength = (swap?.bytes ?? bytes).length
    request.body = this.sendWhenAdmitted(admission, bytes)
  }

  /** undici's `fetch` gives even a string as a generator. */
  private async *askBeforeSending(body: AsyncIterable<Uint8Array>, unchangeable?: string): AsyncGenerator<Uint8Array> {
    const chunks: Uint8Array[] = []
    for await (const chunk of body) chunks.push(Buffer.from(chunk))
    const bytes = Buffer.concat(chunks)
    yield* this.sendWhenAdmitted(this.ask(bytes, unchangeable), bytes)
  }

  private ask(bytes: Buffer, unchangeable?: string): Promise<Admission> {
    this.asked = true
    const described = { ...this.withBody(bytes), unchangeable }
    return new Promise((resolve) => {
      this.giveUpTurn = this.capture.admitInTurn(described, this.target.scope, (admission) => {
        this.take(admission)
        resolve(admission)
      })
    })
  }

  private async *sendWhenAdmitted(awaited: Promise<Admission>, bytes: Buffer): AsyncGenerator<Uint8Array> {
    const admission = await awaited
    if (admission.action === 'refuse') throw await admission.ready.then(() => admission.error)
    if (this.socket) this.capture.servers.noteSender(this.socket, this.observer?.sender)
    yield this.swap?.bytes ?? bytes
  }

  private take(admission: Admission): void {
    if (admission.action === 'refuse') this.refusal = admission.error
    if (admission.action !== 'pass') return
    this.observer = admission.observer
    this.swap = admission.change
    this.observer.onDeadline((error) => {
      this.refusal = error
      this.abort?.(error)
    })
  }

  private start(abort: (error: Error) => void): void {
    this.refusal ??= this.observer?.sending()
    if (this.refusal) abort(this.refusal)
    else this.abort = abort
  }

  /** Readies the head of a request whose body is not known yet. Says why a swap could not change that body, if so. */
  private prepareSwap(): string | undefined {
    const { described, request } = this
    if (!this.capture.renameIn(this.target.scope) || isSigned(described)) return undefined
    if (described.header('content-encoding'))
      return 'is compressed, and had its headers fixed before its body was known'
    const swap = this.swapOf(undefined)
    if (swap) this.change(swap)
    // Without a length it is sent in chunks.
    request.contentLength = null
    return undefined
  }

  private swapOf(bytes: Buffer | undefined): RequestChange | undefined {
    const rename = this.capture.renameIn(this.target.scope)
    const swap = rename && swapModel(bytes ? this.withBody(bytes) : this.described, rename)
    return swap && 'change' in swap ? swap.change : undefined
  }

  private withBody(bytes: Buffer): ModelRequest {
    return { ...this.described, bytes, body: bodyText(bytes, this.described.header) }
  }

  private change({ path, headers, bytes }: RequestChange): void {
    const { request } = this
    const kept = pairsOf(request.headers).filter(([name]) => !Object.hasOwn(headers, name.toLowerCase()))
    const changed = Object.entries(headers).filter(([, value]) => value !== undefined)
    Object.assign(request, { path, headers: [...kept, ...changed].flat() })
    if (bytes) Object.assign(request, { body: bytes, contentLength: bytes.length })
  }
}

const isGenerator = (body: unknown): body is AsyncIterable<Uint8Array> =>
  typeof body === 'object' && body !== null && Symbol.asyncIterator in body && !('pipe' in body)
