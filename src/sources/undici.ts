import { LIMITS } from '../basics/limits.js'
import {
  onUndiciData,
  onUndiciStart,
  type UndiciEvent,
  type UndiciMessage,
  type UndiciRequest,
} from '../basics/undici-internals.js'
import type { Observer } from '../meter/observer.js'
import { bodyText } from '../wire/body-text.js'
import { endingOf } from '../wire/ending.js'
import type { Header } from '../wire/format.js'
import type { Route } from '../wire/routes.js'
import type { Capture } from './capture.js'
import type { Carried } from './carried.js'
import type { Scope } from './host.js'
import { watchForMock } from './mocks.js'
import { routeToMeter } from './route.js'

const UNREPLAYABLE =
  "a call that bypasses the global fetch cannot be recorded or replayed. Wrap the client's fetch in captureFetch from quickstarted/test"
const MISSING = "undici lacks the request's methods that we follow"

/** What hears of one request's progress. */
type Follower = (event: UndiciEvent, message: UndiciMessage) => void

/** undici's channels tell a captured `fetch` what became of its request, and show the calls of the `undici` package. */
export class UndiciSource {
  private readonly followers = new WeakMap<UndiciRequest, Follower>()

  constructor(private readonly capture: Capture) {}

  notice(event: UndiciEvent, message: UndiciMessage): void {
    const { request } = message
    if (event !== 'request:create') {
      this.followers.get(request)?.(event, message)
      return
    }
    const follower = this.followerFor(request)
    if (follower) this.followers.set(request, follower)
  }

  private followerFor(request: UndiciRequest): Follower | undefined {
    const { capture } = this
    const host = String(request.origin ?? '').replace(/^\w+:\/\/|\/$/g, '')
    const route = request.upgrade ? undefined : routeToMeter(request.method, request.path, host)
    if (!route && !capture.servers.exist) return undefined
    const scope = capture.host.scopes.getStore()
    if (!route)
      return (event, { socket }) => event === 'client:sendHeaders' && capture.servers.noteSender(socket, scope)
    const carried = this.carrierOf(request, scope)
    if (carried) return this.followCarried(request, carried)
    const exchange = new UndiciExchange(capture, request, { route, host, scope })
    return (event, message) => exchange.notice(event, message)
  }

  /** The captured `fetch` behind a request. A pool with a queue dispatches it in another call's context. */
  private carrierOf({ path }: UndiciRequest, scope: Scope | undefined): Carried | undefined {
    const { undispatched } = this.capture
    const own = scope?.carrying && undispatched.has(scope.carrying) ? scope.carrying : undefined
    if (own && !own.dispatched) return own
    for (const carried of undispatched) if (!carried.dispatched && path.endsWith(carried.path)) return carried
    // A redirect, or a retry by an interceptor.
    return own
  }

  private followCarried(request: UndiciRequest, carried: Carried): Follower {
    const { observer } = carried
    carried.dispatched = true
    const followed = onUndiciStart(request, (abort) => {
      carried.refusal ??= observer.sending()
      if (carried.refusal) abort(carried.refusal)
    })
    if (!followed) this.capture.lacks(MISSING)
    let isRedirect = false
    return (event, { socket, response }) => {
      if (event === 'request:headers') isRedirect = response.statusCode >= 300 && response.statusCode < 400
      if (event === 'request:trailers' && !isRedirect) observer.arrived()
      if (event !== 'client:sendHeaders') return
      carried.wasMocked = watchForMock(socket)
      this.capture.servers.noteSender(socket, observer.sender)
    }
  }
}

/** One request on a model route that no `fetch` of ours carries. */
class UndiciExchange {
  private observer: Observer | undefined
  private refusal: Error | undefined
  private decided = false
  private abort: ((error: Error) => void) | undefined
  private socket: UndiciMessage['socket'] | undefined
  private wasMocked: (() => boolean) | undefined
  private readonly header: Header

  constructor(
    private readonly capture: Capture,
    private readonly request: UndiciRequest,
    private readonly target: { route: Route; host: string; scope: Scope | undefined },
  ) {
    const { body, contentLength } = request
    this.header = headerIn(request.headers)
    const followsStart = onUndiciStart(request, (abort) => this.start(abort))
    const followsData = onUndiciData(request, (chunk) => this.observer?.write(chunk))
    if (!followsStart || !followsData) capture.lacks(MISSING)

    const hasKnownEnd = typeof contentLength === 'number' && contentLength <= LIMITS.payloadBytes
    if (typeof body === 'string' || ArrayBuffer.isView(body))
      this.decide(bodyText(Buffer.from(body as string), this.header))
    else if (hasKnownEnd && isGenerator(body)) request.body = this.decideBeforeSending(body)
    else this.decide(body ? undefined : '')
  }

  notice(event: UndiciEvent, { socket, response, error }: UndiciMessage): void {
    // A request that got no connection must fail a replay all the same.
    if (event === 'request:error' && !this.decided) this.decide(undefined)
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

  /** undici's `fetch` gives even a string as a generator. Nothing is written before its first piece. */
  private async *decideBeforeSending(body: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
    const chunks: Uint8Array[] = []
    for await (const chunk of body) chunks.push(Buffer.from(chunk))
    const bytes = Buffer.concat(chunks)
    const refused = this.decide(bodyText(bytes, this.header))
    if (refused) throw await refused
    if (this.socket) this.capture.servers.noteSender(this.socket, this.observer?.sender)
    yield bytes
  }

  /** Gives the refusal, once the caller may have it. */
  private decide(body: string | undefined): Promise<Error> | undefined {
    const { method, path } = this.request
    const { route, host, scope } = this.target
    this.decided = true
    const described = { route, method, path, host, body, header: this.header, unreplayable: UNREPLAYABLE }
    const admission = this.capture.admit(described, scope)
    if (admission.action === 'refuse') {
      this.refusal = admission.error
      return admission.ready.then(() => admission.error)
    }
    if (admission.action === 'pass') this.observer = admission.observer
    this.observer?.onDeadline((error) => {
      this.refusal = error
      this.abort?.(error)
    })
    return undefined
  }

  private start(abort: (error: Error) => void): void {
    this.refusal ??= this.observer?.sending()
    if (this.refusal) abort(this.refusal)
    else this.abort = abort
  }
}

const isGenerator = (body: unknown): body is AsyncIterable<Uint8Array> =>
  typeof body === 'object' && body !== null && Symbol.asyncIterator in body && !('pipe' in body)

/** undici gives headers as a flat list of names and values, or over HTTP/2 as an object. */
function headerIn(headers: unknown): Header {
  const flat: unknown[] = Array.isArray(headers) ? headers : Object.entries(headers ?? {}).flat()
  return (name) => {
    const at = flat.findIndex((each, index) => index % 2 === 0 && String(each).toLowerCase() === name)
    return at < 0 ? undefined : String(flat[at + 1])
  }
}
