import type { ClientRequest, IncomingMessage } from 'node:http'
import { onAgentRequest } from '../../basics/node-internals.js'
import { override, patch } from '../../basics/patch.js'
import { type Carried, carriedIn } from '../../context/carried.js'
import type { Scope } from '../../context/host.js'
import type { Capture } from '../capture.js'
import { watchForMock } from '../mocks.js'
import { routeToMeter } from '../route.js'
import { swapInHandshake } from '../sockets/handshake.js'
import { Http1Exchange, hostOf, withSocket } from './http1-exchange.js'

/** The requests of `node:http` and `node:https`. */
export class Http1Transport {
  /** Requests whose route is not known yet, with the scope that they were made in. */
  private readonly fresh = new WeakMap<ClientRequest, Scope | undefined>()
  private readonly exchanges = new WeakMap<ClientRequest, Http1Exchange>()
  private patched = false

  constructor(private readonly capture: Capture) {}

  /** Called as each request is constructed, before it has a method or a path. */
  watch(request: ClientRequest): void {
    this.fresh.set(request, this.capture.host.scopes.getStore())
    if (!this.patched) this.patchNode()
    this.patched = true
  }

  private patchNode(): void {
    const { capture } = this
    const undoAgent = onAgentRequest((request, connect) => {
      this.inspect(request)
      if (!this.exchanges.get(request)?.defer(connect)) connect()
    })
    if (undoAgent) capture.undos.push(undoAgent)
    else capture.lacks('Node lacks Agent.addRequest')

    // Some agents never call `Agent.prototype.addRequest`, so the first write is our first sight of their requests.
    const inspect = (request: ClientRequest) => this.inspect(request)
    const { prototype } = process.getBuiltinModule('node:http').ClientRequest
    for (const method of ['write', 'end'] as const) {
      const undo = patch(prototype, method, (inherited) => {
        return function (this: ClientRequest, ...args: unknown[]) {
          return Reflect.apply(inspect(this) ? this[method] : inherited, this, args)
        } as typeof inherited
      })
      if (undo) capture.undos.push(undo)
    }
  }

  /** Looks at a request once, and says whether that put it under watch. */
  private inspect(request: ClientRequest): boolean {
    if (!this.fresh.has(request)) return false
    const { servers } = this.capture
    const scope = this.fresh.get(request)
    this.fresh.delete(request)
    if (request.hasHeader('upgrade')) request.path = swapInHandshake(this.capture, hostOf(request), request.path, scope)
    const route = routeToMeter(request.method, request.path, hostOf(request))
    const carried = route && carriedIn(scope, request.path)
    if (carried) this.followCarried(request, carried)
    else if (route) this.exchanges.set(request, new Http1Exchange(this.capture, request, route, scope))
    else if (servers.exist) withSocket(request, (socket) => servers.noteSender(socket, scope))
    return this.exchanges.has(request)
  }

  private followCarried(request: ClientRequest, carried: Carried): void {
    carried.dispatch()
    override(request, 'emit', (emit, args) => {
      if (args[0] === 'response') carried.answered((args[1] as IncomingMessage).statusCode ?? 0)
      if (args[0] === 'error') carried.failed(args[1])
      return emit(args)
    })
    withSocket(request, (socket) => {
      carried.wasMocked = watchForMock(socket)
      this.capture.servers.noteSender(socket, carried.observer.sender)
    })
    if (carried.refusal) request.destroy(carried.refusal)
  }
}
