import type { ClientHttp2Session, ClientHttp2Stream, OutgoingHttpHeaders } from 'node:http2'
import { authorityOf } from '../../basics/node-internals.js'
import { override } from '../../basics/patch.js'
import { belongsToUndici } from '../../basics/undici-internals.js'
import { type Carried, carriedIn } from '../../context/carried.js'
import type { Scope } from '../../context/host.js'
import type { Admission } from '../../meter/admission.js'
import type { Observer } from '../../meter/observer.js'
import { endingOf } from '../../wire/ending.js'
import { refusalAnswer } from '../../wire/refusal.js'
import type { ModelRequest } from '../../wire/request.js'
import { isSigned, type RequestChange } from '../../wire/swap.js'
import type { Capture } from '../capture.js'
import { Download } from '../download.js'
import { headerOf, lowerCased } from '../headers.js'
import { routeToMeter } from '../route.js'
import { Upload, type UploadPlan } from '../upload.js'
import { checkAgainWhenSent } from './http2-queue.js'
import { type StandInStream, standInStream } from './http2-stand-in.js'

const UNREPLAYABLE =
  'a call over HTTP/2 cannot be recorded or replayed. Use HTTP/1.1; for the AWS client, pass requestHandler: new NodeHttpHandler()'

interface Http2Request {
  capture: Capture
  session: ClientHttp2Session
  scope: Scope | undefined
  described: ModelRequest
  open(changed?: RequestChange['headers']): ClientHttp2Stream
}

/** Called as each client session of `node:http2` is constructed. */
export function watchHttp2Session(capture: Capture, session: ClientHttp2Session): void {
  override(session, 'request', (request, args) => {
    // Those calls are seen through undici's own channels.
    if (belongsToUndici(session)) return request(args)
    const scope = capture.host.scopes.getStore()
    const headers = lowerCased(args[0])
    const header = headerOf(headers)
    const open: Http2Request['open'] = (changed) =>
      request(changed ? [{ ...headers, ...changed }, args[1]] : args) as ClientHttp2Stream
    const method = header(':method') ?? 'GET'
    const path = header(':path') ?? '/'
    const host = header(':authority') ?? header('host') ?? authorityOf(session)
    if (host === undefined) capture.lacks("Node lacks an HTTP/2 session's authority")
    const route = routeToMeter(method, path, host)
    const carried = route && carriedIn(scope, path)
    if (route && !carried) {
      const described = { route, method, path, host: host ?? '', header, body: undefined, unreplayable: UNREPLAYABLE }
      // Where the head names the model, the body is not needed, so a refused call sends not even its headers.
      const admit = route.model || route.modelHeader || route.polls ? admitBeforeOpening : admitWithBody
      return admit({ capture, session, scope, described, open })
    }
    const stream = open()
    if (carried) followCarried(stream, carried)
    noteSender(capture, session, stream, carried?.observer.sender ?? scope)
    return stream
  })
}

function followCarried(stream: ClientHttp2Stream, carried: Carried): void {
  carried.dispatch()
  stream.once('response', (headers) => carried.answered(Number(headers[':status'])))
  if (carried.refusal) stream.destroy(carried.refusal)
}

function noteSender(
  capture: Capture,
  session: ClientHttp2Session,
  stream: ClientHttp2Stream,
  sender: Scope | undefined,
): void {
  const note = () => session.socket && capture.servers.noteSender(session.socket, sender, stream)
  if (!capture.servers.exist) return
  if (stream.pending) stream.once('ready', note)
  else note()
}

/** Gives the real stream if the request may go at once, and a stand-in if it must wait or is refused. */
function admitBeforeOpening(request: Http2Request): unknown {
  const { capture, described, scope } = request
  let standIn: StandInStream | undefined
  let opened: ClientHttp2Stream | undefined
  const giveUp = capture.admitInTurn(described, scope, (admission) => {
    if (admission.action === 'refuse') {
      standIn ??= standInStream()
      standIn.answer(refusalAnswer(admission.error.message, described.route, described.header), admission.ready)
    } else if (admission.action === 'pass') {
      if (standIn) standIn.connect(() => openAdmitted(request, admission))
      else opened = openAdmitted(request, admission)
    }
  })
  if (opened) return opened
  standIn ??= standInStream()
  return standIn.stream.once('close', giveUp)
}

function openAdmitted(request: Http2Request, { observer, change }: Admission & { action: 'pass' }): ClientHttp2Stream {
  const { described } = request
  try {
    const stream = request.open(change && { ...change.headers, ':path': change.path })
    const decide: UploadPlan['decide'] = (body, send) => {
      observer.sent({ ...described, ...body })
      send()
    }
    new Upload(stream, { header: described.header, hold: false, patient: true, decide })
    return follow(request, stream, observer)
  } catch (error) {
    observer.end(endingOf({ sent: false, error }))
    throw error
  }
}

function admitWithBody(request: Http2Request): ClientHttp2Stream {
  const { capture, described, scope } = request
  // The headers leave before the body is known. A swap would change its length, so `content-length` is left out.
  const maySwap = capture.renameIn(scope) && !isSigned(described) && !described.header('content-encoding')
  const stream = request.open(maySwap ? { 'content-length': undefined } : undefined)
  let answered = false
  let unchangeable = maySwap ? undefined : 'had its headers sent before its body was known'
  stream.once('response', () => {
    answered = true
  })
  noteSender(capture, request.session, stream, scope)
  new Upload(stream, {
    header: described.header,
    hold: capture.mustHold(described.host, scope),
    patient: described.route.distinctive,
    onPause(isReleased) {
      if (isReleased) unchangeable = 'was sent in part before its body was whole'
    },
    decide(body, send) {
      if (answered) return send()
      const giveUp = capture.admitInTurn({ ...described, ...body, unchangeable }, scope, (admission) => {
        if (admission.action === 'refuse') void admission.ready.then(() => stream.destroy(admission.error))
        if (admission.action !== 'pass') return
        follow(request, stream, admission.observer)
        send(admission.change?.bytes)
      })
      stream.once('close', giveUp)
    },
  })
  return stream
}

function follow({ capture, session }: Http2Request, stream: ClientHttp2Stream, observer: Observer): ClientHttp2Stream {
  let gaveUp = false
  noteSender(capture, session, stream, observer.sender)
  observer.onDeadline((error) => stream.destroy(error))
  checkAgainWhenSent(session, stream, observer)
  override(stream, 'close', (close, args) => {
    gaveUp = true
    return close(args)
  })

  // Node can push the first bytes before it emits the headers.
  const early: (Uint8Array | null)[] = []
  let responded = false
  const download = new Download(stream, observer)
  const isWhole = () => !gaveUp && !stream.rstCode && !stream.destroyed
  download.read(isWhole, (chunk) => (responded ? download.deliver(chunk) : void early.push(chunk)))
  download.readOnBefore(stream, 'close')
  download.readOnBefore(stream, 'destroy')

  override(stream, 'emit', (emit, args) => {
    const [event, subject] = args
    if (event === 'response') {
      const header = headerOf(subject as OutgoingHttpHeaders)
      responded = true
      observer.respond({ status: Number(header(':status')), header, encoded: true, isBeingRead: download.isBeingRead })
      for (const chunk of early.splice(0)) download.deliver(chunk)
    } else if (event === 'error') observer.end(endingOf({ sent: !stream.pending, byCaller: gaveUp, error: subject }))
    else if (event === 'close') observer.end(endingOf({ sent: true, byCaller: gaveUp || !stream.rstCode }))
    return emit(args)
  })
  return stream
}
