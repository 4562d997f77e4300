import type { ClientRequest, IncomingMessage } from 'node:http'
import type { Socket } from 'node:net'
import { onSocketAssigned, socketPathOf } from '../../basics/node-internals.js'
import { override } from '../../basics/patch.js'
import type { Scope } from '../../context/host.js'
import { isOffline } from '../../domain/options.js'
import type { Admission } from '../../meter/admission.js'
import type { Observer } from '../../meter/observer.js'
import { endingOf } from '../../wire/ending.js'
import { refusalAnswer } from '../../wire/refusal.js'
import type { LocalAnswer, ModelRequest } from '../../wire/request.js'
import type { Route } from '../../wire/routes.js'
import type { RequestChange } from '../../wire/swap.js'
import type { Capture } from '../capture.js'
import { Download } from '../download.js'
import { headerOf } from '../headers.js'
import { answerOn, localSocket } from '../local-response.js'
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
  /** No byte of the body can have left, so we can still answer in the vendor's place. */
  private isWithheld = false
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
      onPause: (isReleased) => this.connectUndecided(isReleased),
      decide: (body, send) => this.decide(body, send),
    })
    // Without listeners, Node discards a response and throws an error. Adding one of ours would change that.
    override(request, 'emit', (emit, args) => {
      this.notice(args[0], args[1])
      return emit(args)
    })
  }

  /** Holds back the connection until the call is admitted, so that a refusal or a replay needs no network. */
  defer(connect: () => void): boolean {
    const { request } = this
    if (!this.held || this.decided) return false
    this.isWithheld = true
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

  /** Some clients write only once they have a socket, or the server's leave to continue. */
  private connectUndecided(isReleased: boolean): void {
    const { request } = this
    const connect = this.takeConnect()
    if (isReleased) this.isWithheld = false
    if (connect && this.staysOffline()) {
      const socket = localSocket()
      if (request.hasHeader('expect')) socket.push('HTTP/1.1 100 Continue\r\n\r\n')
      request.onSocket(socket)
    } else {
      withSocket(request, (socket) => this.capture.servers.noteSender(socket, this.scope))
      connect?.()
    }
  }

  /** In replay or `plan`, a vendor's request gets a recording or a refusal whatever its body, so it needs no connection. */
  private staysOffline(): boolean {
    const { capture, request } = this
    const { mode } = capture.attribute(this.scope).session.execution.books.settings
    const isForApp = capture.servers.isMetered(hostOf(request), socketPathOf(request))
    return isOffline(mode) && this.route.distinctive && !isForApp
  }

  private decide(body: WholeUpload, sendBody: (replacement?: Buffer) => void): void {
    const { request, route, header } = this
    this.decided = true
    // No vendor answers before the body has ended, so that is an app's two-way stream, and no model call.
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
    if (this.held && !this.isWithheld) described.unreplayable = UNREPLAYABLE
    if (request.headersSent) described.unchangeable = 'had its headers fixed before its body was whole'
    this.giveUpTurn = this.capture.admitInTurn(described, this.scope, (admission) => this.act(admission, sendBody))
  }

  private act(admission: Admission, sendBody: (replacement?: Buffer) => void): void {
    const { request } = this
    const connect = this.takeConnect()
    if (admission.action === 'pass') {
      if (admission.change) changeRequest(request, admission.change)
      this.send(admission.observer, connect)
      sendBody(admission.change?.bytes)
      return
    }
    const give = (answer: LocalAnswer) => {
      if (connect) request.onSocket(localSocket())
      withSocket(request, (socket) => {
        answerOn(socket, answer)
        // A client may wait for its request to finish.
        sendBody()
      })
    }
    if (admission.action === 'serve') give(admission.answer)
    else if (this.isWithheld) void admission.ready.then(() => give(this.refusal(admission.error)))
    else void admission.ready.then(() => request.destroy(admission.error))
  }

  private send(observer: Observer, connect: (() => void) | undefined): void {
    const { request } = this
    this.observer = observer
    this.capture.unansweredHttp1.add(this)
    observer.onDeadline((error) => request.destroy(error))
    // The guards are asked again, since the calls that held the pool's sockets may have used up the budget.
    onSocketAssigned(request, (socket) => {
      const error = observer.sending()
      return error ? answerOn(localSocket(), this.refusal(error)) : socket
    })
    withSocket(request, (socket) => {
      this.wasMocked = watchForMock(socket)
      this.capture.servers.noteSender(socket, observer.sender)
    })
    connect?.()
  }

  private refusal(error: Error): LocalAnswer {
    return refusalAnswer(error.message, this.route, this.header)
  }

  private notice(event: unknown, subject: unknown): void {
    const { observer, request } = this
    if (event === 'response') this.answered = true
    if (event === 'close') this.giveUpTurn?.()
    if (event === 'response' || event === 'error' || event === 'close') this.capture.unansweredHttp1.delete(this)
    if (!observer || observer.ended) return
    if (event === 'response') this.follow(observer, subject as IncomingMessage)
    if (event !== 'error' && event !== 'close') return
    const { socket } = request
    const broken = socket?.readableEnded || 'syscall' in (socket?.errored ?? {})
    const ending = endingOf({ sent: socket !== null, byCaller: !broken, error: subject })
    // A body without a length ends when its connection closes, and Node pushes that end just after this event.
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
