import {
  onUndiciStart,
  type UndiciEvent,
  type UndiciMessage,
  type UndiciRequest,
} from '../../basics/undici-internals.js'
import { type Carried, carriedIn } from '../../context/carried.js'
import type { Scope } from '../../context/host.js'
import { pathnameOf } from '../../wire/request.js'
import type { Capture } from '../capture.js'
import { headerIn } from '../headers.js'
import { watchForMock } from '../mocks.js'
import { routeToMeter } from '../route.js'
import { swapInHandshake } from '../sockets/handshake.js'
import type { SocketTransport } from '../sockets/sockets.js'
import { MISSING, UndiciExchange } from './undici-exchange.js'

const hostOf = ({ origin }: UndiciRequest): string => String(origin ?? '').replace(/^\w+:\/\/|\/$/g, '')

/** What hears of one request's progress. */
type Follower = (event: UndiciEvent, message: UndiciMessage) => void

/** undici's channels tell a captured `fetch` what became of its request, and show the calls of the `undici` package. */
export class UndiciTransport {
  private readonly followers = new WeakMap<UndiciRequest, Follower>()

  constructor(
    private readonly capture: Capture,
    private readonly sockets: SocketTransport,
  ) {}

  notice(event: UndiciEvent, message: UndiciMessage): void {
    const { request } = message
    if (event === 'request:create') this.followers.set(request, this.followerFor(request))
    else this.followers.get(request)?.(event, message)
  }

  private followerFor(request: UndiciRequest): Follower {
    const { capture } = this
    const host = hostOf(request)
    const scope = capture.host.scopes.getStore()
    if (request.upgrade) {
      this.sockets.noticeHandshake(host, pathnameOf(request.path))
      request.path = swapInHandshake(capture, host, request.path, scope)
    }
    const route = request.upgrade ? undefined : routeToMeter(request.method, request.path, host)
    if (!route)
      return (event, { socket }) => event === 'client:sendHeaders' && capture.servers.noteSender(socket, scope)
    const carried = this.carrierOf(request, scope)
    if (carried) return this.followCarried(request, carried)
    const exchange = new UndiciExchange(capture, request, { route, host, scope })
    return (event, message) => exchange.notice(event, message)
  }

  /** The captured `fetch` behind a request. A pool with a queue dispatches it in another call's context. */
  private carrierOf(request: UndiciRequest, scope: Scope | undefined): Carried | undefined {
    const { unanswered } = this.capture
    const inScope = carriedIn(scope, request.path)
    const own = inScope && unanswered.has(inScope) ? inScope : undefined
    if (own && !own.dispatched) return own
    // Only `fetch` sets this. A call of `undici.request` may go to the same address while a fetch waits.
    if (headerIn(request.headers)('sec-fetch-mode'))
      for (const carried of unanswered) if (!carried.dispatched && carried.hasPath(request.path)) return carried
    // If the call in scope has sent a request already, this one is its redirect or its retry.
    return own
  }

  private followCarried(request: UndiciRequest, carried: Carried): Follower {
    const { observer } = carried
    carried.dispatch()
    const followed = onUndiciStart(request, (abort) => {
      carried.refusal ??= observer.sending()
      if (carried.refusal) abort(carried.refusal)
    })
    if (!followed) this.capture.lacks(MISSING)
    let isRedirect = false
    return (event, { socket, response, error }) => {
      if (event === 'client:sendHeaders') {
        carried.wasMocked = watchForMock(socket)
        this.capture.servers.noteSender(socket, observer.sender)
      } else if (event === 'request:headers') {
        carried.answered(response.statusCode)
        isRedirect = response.statusCode >= 300 && response.statusCode < 400
      } else if (event === 'request:trailers' && !isRedirect) observer.arrived()
      else if (event === 'request:error') carried.failed(error)
    }
  }
}
