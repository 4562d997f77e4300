import type { ClientRequest, IncomingMessage } from 'node:http'
import type { Socket } from 'node:net'
import { onSocketAssigned, socketPathOf } from '../../basics/node-internals.js'
import { override } from '../../basics/patch.js'
import type { Scope } from '../../context/host.js'
import type { Admission } from '../../meter/admission.js'
import type { Observer } from '../../meter/observer.js'
import { endingOf } from '../../wire/ending.js'
import { refusalAnswer } from '../../wire/refusal.js'
import type { ModelRequest } from '../../wire/request.js'
import type { Route } from '../../wire/routes.js'
import type { RequestChange } from '../../wire/swap.js'
import type { Capture } from '../capture.js'
import { Download } from '../download.js'
import { headerOf } from '../headers.js'
import { localSocket } from '../local-response.js'
import { isMockedRequest, watchForMock } from '../mocks.js'
import { Upload, type WholeUpload } from '../upload.js'

const UNREPLAYABLE =
  "this request was connected before its body was known, so it cannot be replayed. Use Node's own HTTP agent, or fetch"

export const hostOf = (request: ClientRequest): string => String(request.getHeader('host') ?? request.host)

export function withSocket(request: ClientRequest, action: (socket: Socket) => void): void {
  if (request.socket) action(request.socket)
  else request.once('socket', action)
}

function changeRequest(request: ClientRequest, { path, headers, bytes }: RequestChange): void {
  request.path = path
  for (const [name, value] of Object.entries(headers)) {
    if (value === undefined) request.removeHeader(name)
    else request.setHeader(name, value)
  }
  if (bytes && !request.hasHeader('transfer-encoding')) request.setHeader('content-length', bytes.length)
}

/** One `node:http` request on a model route. */
export class Http1Exchange {
  private observer: Observer | undefined
  private connect: (() => void) | undefined
  private wasMocked: (() => boolean) | undefined
  private giveUpTurn: (() => void) | undefined
  private decided = false
  private answered = false
  private readonly held: boolean
  private readonly header = (name: string) => this.request.getHeader(name)?.toString()

  constructor(
    private readonly capture: Capture,
    private readonly request: ClientRequest,
    private readonly route: Route,
    private readonly scope: Scope | undefined,
  ) {
    this.held = capture.mustHold(hostOf(request), scope, socketPathOf(request))
    new Upload(request, {
      header: this.header,
      hold: this.held,
      patient: route.distinctive,
      onRelease: () => this.connectUndecided(),
      decide: (body, send) => this.decide(body, send),
    })
    // A listener would change what Node does with a response or an error that has none.
    override(request, 'emit', (emit, args) => {
      this.notice(args[0], args[1])
      return emit(args)
    })
  }

  /** Holds back the connection until the call is admitted, so that a refusal or a replay needs no network. */
  defer(connect: () => void): boolean {
    const { request } = this
    if (!this.held || this.decided || request.hasHeader('expect')) return false
    this.connect = connect
    // A request reports its destruction only once it has a socket.
    override(request, 'destroy', (destroy, args) => {
      const result = destroy(args)
      this.giveUpTurn?.()
      if (this.takeConnect()) request.onSocket(localSocket())
      return result
    })
    return true
  }

  private takeConnect(): (() => void) | undefined {
    const { connect } = this
    this.connect = undefined
    return connect
  }

  private connectUndecided(): void {
    withSocket(this.request, (socket) => this.capture.servers.noteSender(socket, this.scope))
    this.takeConnect()?.()
  }

  private decide(body: WholeUpload, sendBody: (replacement?: Buffer) => void): void {
    const { request, route, header } = this
    this.decided = true
    // A server that answers before the body ends is an app's two-way stream.
    if (request.destroyed || this.answered) {
      sendBody()
      return
    }
    const described: ModelRequest = {
      route,
      method: request.method,
      path: request.path,
      host: hostOf(request),
      socketPath: socketPathOf(request),
      ...body,
      header,
      headerNames: () => request.getHeaderNames(),
    }
    if (this.held && !this.connect) described.unreplayable = UNREPLAYABLE
    if (request.headersSent) described.unchangeable = 'had its headers fixed before its body was whole'
    this.giveUpTurn = this.capture.admitInTurn(described, this.scope, (admission) => this.act(admission, sendBody))
  }

  /** The body is also written to a socket that only swallows it. */
  private act(admission: Admission, sendBody: (replacement?: Buffer) => void): void {
    const { request } = this
    const connect = this.takeConnect()
    if (admission.action === 'pass') {
      if (admission.change) changeRequest(request, admission.change)
      this.send(admission.observer, connect)
      sendBody(admission.change?.bytes)
      return
    }
    if (admission.action === 'serve') request.onSocket(localSocket(admission.answer))
    else if (connect) void admission.ready.then(() => request.onSocket(this.refusingSocket(admission.error)))
    else void admission.ready.then(() => request.destroy(admission.error))
    if (connect) sendBody()
  }

  private send(observer: Observer, connect: (() => void) | undefined): void {
    const { request } = this
    this.observer = observer
    observer.onDeadline((error) => request.destroy(error))
    // A request can wait long for a pooled socket, while the calls before it spend.
    onSocketAssigned(request, (socket) => {
      const refusal = observer.sending()
      return refusal ? this.refusingSocket(refusal) : socket
    })
    withSocket(request, (socket) => {
      this.wasMocked = watchForMock(socket)
      this.capture.servers.noteSender(socket, observer.sender)
    })
    connect?.()
  }

  private refusingSocket(error: Error): Socket {
    return localSocket(refusalAnswer(error.message, this.route, this.header))
  }

  private notice(event: unknown, subject: unknown): void {
    const { observer, request } = this
    if (event === 'response') this.answered = true
    if (event === 'close') this.giveUpTurn?.()
    if (!observer || observer.ended) return
    if (event === 'response') this.follow(observer, subject as IncomingMessage)
    if (event !== 'error' && event !== 'close') return
    const { socket } = request
    const broken = socket?.readableEnded || 'syscall' in (socket?.errored ?? {})
    const ending = endingOf({ sent: socket !== null, byCaller: !broken, error: subject })
    // The end of a body without a length is pushed just after this event.
    if (ending === 'unsent') observer.end(ending)
    else process.nextTick(() => observer.end(ending))
  }

  private follow(observer: Observer, response: IncomingMessage): void {
    const download = new Download(response, observer)
    const wanted = observer.respond({
      status: response.statusCode ?? 0,
      header: headerOf(response.headers),
      encoded: true,
      mocked: this.wasMocked?.() || isMockedRequest(this.request),
      isBeingRead: download.isBeingRead,
    })
    if (!wanted) return
    download.read(() => response.complete)
    if (!observer.needsControl) return
    download.readOnBefore(response, 'destroy')
    download.readOnBefore(this.request, 'destroy')
  }
}
