import type { ClientHttp2Session, ClientHttp2Stream, OutgoingHttpHeaders } from 'node:http2'
import { override } from '../basics/patch.js'
import { belongsToUndici } from '../basics/undici-internals.js'
import type { Observer } from '../meter/observer.js'
import { endingOf } from '../wire/ending.js'
import { refusalAnswer } from '../wire/refusal.js'
import type { LocalAnswer, ModelRequest } from '../wire/request.js'
import type { Route } from '../wire/routes.js'
import type { Capture } from './capture.js'
import { carriedIn } from './carried.js'
import { Download, headerOf } from './download.js'
import type { Scope } from './host.js'
import { checkAgainWhenSent } from './http2-queue.js'
import { sink } from './local-response.js'
import { routeToMeter } from './route.js'
import { Upload } from './upload.js'

const UNREPLAYABLE =
  'a call over HTTP/2 cannot be recorded or replayed. Use HTTP/1.1; for the AWS client, pass requestHandler: new NodeHttpHandler()'

interface Http2Request {
  capture: Capture
  session: ClientHttp2Session
  scope: Scope | undefined
  described: ModelRequest
  open(): ClientHttp2Stream
}

/** Called as each client session of `node:http2` is constructed. */
export function watchHttp2Session(capture: Capture, session: ClientHttp2Session): void {
  override(session, 'request', (request, args) => {
    const open = () => request(args) as ClientHttp2Stream
    // Those calls are seen through undici's own channels.
    if (belongsToUndici(session)) return open()
    const scope = capture.host.scopes.getStore()
    const header = headerOf(lowerCased(args[0]))
    const method = header(':method') ?? 'GET'
    const path = header(':path') ?? '/'
    const carried = carriedIn(scope)
    const describe = (route: Route, host: string): Http2Request => {
      const described = { route, method, path, host, header, body: undefined, unreplayable: UNREPLAYABLE }
      return { capture, session, scope, described, open }
    }

    // Where the URL says enough, a refused call does not even send its headers.
    const givenHost = header(':authority') ?? header('host') ?? ''
    const known = carried ? undefined : routeToMeter(method, path, givenHost)
    if (known?.model || known?.polls) return admitBeforeOpening(describe(known, givenHost))

    const stream = open()
    const host = String(stream.sentHeaders[':authority'] ?? givenHost)
    const route = routeToMeter(method, path, host)
    if (route && !carried) return admitWithBody(describe(route, host), stream)
    if (route && carried) carried.dispatched = true
    noteSender(capture, session, stream, scope)
    return stream
  })
}

/** Newer Node versions also take a flat list of names and values. */
function lowerCased(headers: unknown): OutgoingHttpHeaders {
  const pairs = Array.isArray(headers)
    ? headers.flatMap((name, at) => (at % 2 ? [] : [[name, headers[at + 1]]]))
    : Object.entries(headers ?? {})
  return Object.fromEntries(pairs.map(([name, value]) => [String(name).toLowerCase(), value]))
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

function admitBeforeOpening(request: Http2Request): unknown {
  const { capture, described, scope } = request
  const admission = capture.admit(described, scope)
  if (admission.action === 'serve') return localStream(admission.answer, Promise.resolve())
  if (admission.action === 'refuse') {
    return localStream(refusalAnswer(admission.error.message, described.route, described.header), admission.ready)
  }
  try {
    const stream = request.open()
    const decide = (body: string | undefined) => {
      admission.observer.sent({ ...described, body })
      return true
    }
    new Upload(stream, { header: described.header, hold: false, patient: true, decide })
    return follow(request, stream, admission.observer)
  } catch (error) {
    admission.observer.end(endingOf({ sent: false, error }))
    throw error
  }
}

function admitWithBody(request: Http2Request, stream: ClientHttp2Stream): ClientHttp2Stream {
  const { capture, described, scope } = request
  let answered = false
  stream.once('response', () => {
    answered = true
  })
  noteSender(capture, request.session, stream, scope)
  new Upload(stream, {
    header: described.header,
    hold: capture.mustHold(described.host, scope),
    patient: described.route.distinctive,
    decide(body) {
      if (answered) return true
      const admission = capture.admit({ ...described, body }, scope)
      if (admission.action === 'pass') follow(request, stream, admission.observer)
      else if (admission.action === 'refuse') void admission.ready.then(() => stream.destroy(admission.error))
      return admission.action === 'pass'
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

/** Stands in for the stream of a call that does not leave. */
function localStream({ status, headers, chunks }: LocalAnswer, ready: Promise<void>): unknown {
  const stream = sink((self) => ({ rstCode: 0, setTimeout: () => self, close: () => self.end() }))
  void ready.then(() => {
    stream.emit('response', { ':status': status, ...headers }, 0)
    for (const chunk of [...chunks, null]) stream.push(chunk)
  })
  return stream
}
