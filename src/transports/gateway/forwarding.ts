import type { ClientRequest, IncomingMessage, ServerResponse } from 'node:http'
import { codeOf } from '../../basics/error.js'
import { inMebibytes, LIMITS } from '../../basics/limits.js'
import type { Caller } from '../../meter/attribution.js'
import type { Observer } from '../../meter/observer.js'
import { WholeBody } from '../../wire/answer-reader.js'
import { bodyText } from '../../wire/body-text.js'
import { endingOf } from '../../wire/ending.js'
import { refusalAnswer } from '../../wire/refusal.js'
import type { LocalAnswer, ModelRequest } from '../../wire/request.js'
import { matchRoute, type Route } from '../../wire/routes.js'
import type { RequestChange } from '../../wire/swap.js'
import type { Capture } from '../capture.js'
import { afterReadingOn, Download } from '../download.js'
import { headerOf, pairsOf } from '../headers.js'
import type { Visit } from './routes.js'
import { senderFor, unbracketed } from './upstream.js'

/** These describe one connection, and not the message. */
const OF_ONE_HOP = new Set([
  'host',
  'connection',
  'keep-alive',
  'proxy-authorization',
  'proxy-connection',
  'http2-settings',
  'te',
  'trailer',
  'upgrade',
  'expect',
  'transfer-encoding',
])

export interface Destination {
  visit: Visit
  upstream: URL
  /** What follows the gateway's own part of the path. */
  rest: string
  /** The gateway's own part, as `/ADDRESS`. It is empty for a request to the proxy. */
  ownPath: string
  /** The request is not metered here: the upstream is no vendor, or the sender has metered it already. */
  onlyPasses?: boolean
}

/** One request on its way through the gateway. */
export class Forwarding {
  private readonly basePath: string
  private readonly path: string
  private observer: Observer | undefined

  constructor(
    private readonly capture: Capture,
    private readonly request: IncomingMessage,
    private readonly response: ServerResponse,
    private readonly destination: Destination,
  ) {
    const { upstream, rest } = destination
    this.basePath = upstream.pathname.replace(/\/$/, '')
    const query = upstream.search && (rest.includes('?') ? `&${upstream.search.slice(1)}` : upstream.search)
    this.path = `${this.basePath}${rest}${query}`.replace(/^(?!\/)/, '/')
  }

  start(): void {
    const { request } = this
    const { upstream, visit, onlyPasses } = this.destination
    const route = onlyPasses ? undefined : matchRoute(request.method ?? '', this.path, upstream.host)
    if (!route) {
      request.pipe(this.open(() => ({ session: visit.session(), process: visit.program() })))
      return
    }
    // The meter must see a model request whole before any of it leaves.
    const tooLarge = `quickstarted: the request is larger than the limit of ${inMebibytes(LIMITS.payloadBytes)}`
    const oversized = () => this.response.writeHead(413).end(tooLarge)
    const body = new WholeBody({ oversized }, (bytes) => this.admit(route, bytes))
    request.on('data', (chunk) => body.write(chunk)).on('end', () => body.end())
  }

  private admit(route: Route, bytes: Buffer): void {
    const { request, path, destination } = this
    const header = headerOf(request.headers)
    const { method = '' } = request
    const body = bodyText(bytes, header)
    const headerNames = () => Object.keys(request.headers)
    const { host } = destination.upstream
    const described: ModelRequest = { route, method, host, path, header, headerNames, body, bytes }
    const giveUpTurn = this.capture.admitInTurn(described, destination.visit.caller(), (admission) => {
      if (admission.action === 'serve') this.answer(admission.answer)
      else if (admission.action === 'refuse') {
        void admission.ready.then(() => this.answer(refusalAnswer(admission.error.message, route, header)))
      } else {
        const { observer, change } = admission
        const content = change?.bytes ?? bytes
        this.observer = observer
        const outgoing = this.open(() => observer.sender, content.length, change)
        observer.onDeadline((error) => outgoing.destroy(error))
        outgoing.end(content)
      }
    })
    this.response.once('close', giveUpTurn)
  }

  private answer({ status, headers, chunks, open }: LocalAnswer): void {
    const { response } = this
    response.writeHead(status, headers)
    for (const chunk of chunks) response.write(chunk)
    if (!open) response.end()
  }

  /** Opens the request to the upstream. If that is a server of this run, it is told who the `sender` is. */
  private open(sender: () => Caller, length?: number, change?: RequestChange): ClientRequest {
    const { request, response, capture } = this
    const path = change?.path ?? this.path
    const { upstream, visit } = this.destination
    const { protocol, hostname, port, host } = upstream
    const headers = ['host', host, ...messageHeaders(request, change?.headers)]
    const isChunked = request.headers['transfer-encoding'] !== undefined
    if (isChunked)
      headers.push(...(length === undefined ? ['transfer-encoding', 'chunked'] : ['content-length', String(length)]))
    const outgoing = senderFor(upstream)({
      agent: visit.upstreams.agentFor(upstream),
      protocol,
      hostname: unbracketed(hostname),
      port,
      path,
      method: request.method,
      headers: headers as never,
    })

    if (capture.servers.isMetered(host))
      outgoing.once('socket', (socket) => capture.servers.noteSender(socket, sender()))
    outgoing.once('response', (answer) => this.relay(answer))
    outgoing.on('error', (error) => this.breakOff(error))
    response.once('close', () => response.writableFinished || this.cancel(outgoing))
    return outgoing
  }

  private relay(answer: IncomingMessage): void {
    const { response, observer, basePath } = this
    const { upstream, ownPath, visit } = this.destination
    const status = answer.statusCode ?? 502
    if (observer?.respond({ status, header: headerOf(answer.headers), encoded: true })) {
      // The books must have the counts before the client has the last byte.
      new Download(answer, observer).read(() => answer.complete)
    }
    // A redirect within the upstream must not lead the client past us.
    const path = answer.headers.location?.replace(upstream.origin, '')
    const redirect: RequestChange['headers'] = path?.startsWith(`${basePath}/`)
      ? { location: ownPath + path.slice(basePath.length) }
      : {}
    // After a 307 or 308 to another host, a client with only a base URL repeats its call where we cannot see it.
    const leadsAway = observer && ownPath && !redirect.location && (status === 307 || status === 308)
    if (leadsAway) visit.bookUnmetered()
    response.writeHead(status, messageHeaders(answer, redirect))
    if (answer.headers['content-length'] === undefined) response.flushHeaders()
    answer.on('error', (error) => this.breakOff(error))
    answer.pipe(response)
    response.once('close', () => answer.resume())
  }

  private cancel(outgoing: ClientRequest): void {
    afterReadingOn(this.observer, () => {
      this.observer?.end('abandoned')
      outgoing.destroy()
    })
  }

  /** The client must see a broken connection where it would have seen one. */
  private breakOff(error: Error): void {
    this.observer?.end(endingOf({ sent: true, error }))
    this.response.destroy()
    if (!/CERT|UNABLE_TO_VERIFY/.test(codeOf(error) ?? '')) return
    const { upstream, visit } = this.destination
    const remedy = "Name its authority in SSL_CERT_FILE, in the program's environment"
    visit.warn(
      'untrusted_upstream',
      `The gateway rejected the certificate of ${upstream.host} (${codeOf(error)}). ${remedy}.`,
    )
  }
}

function messageHeaders({ rawHeaders }: IncomingMessage, changed: RequestChange['headers'] = {}): string[] {
  return pairsOf<string>(rawHeaders).flatMap(([name, given]) => {
    const key = name.toLowerCase()
    const value = Object.hasOwn(changed, key) ? changed[key] : given
    return value === undefined || OF_ONE_HOP.has(key) ? [] : [name, value]
  })
}
