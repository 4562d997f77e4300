import { createServer, IncomingMessage, type ServerResponse } from 'node:http'
import type { Socket } from 'node:net'
import type { Duplex } from 'node:stream'
import { json } from 'node:stream/consumers'
import type { Environment } from '../../basics/environment.js'
import { addressInCredentials, addressInPath, meteredNote } from '../../processes/gateway/address.js'
import type { BaseRoute, ProxyRoute } from '../../processes/gateway/orders.js'
import { learnSecrets } from '../../secrets/known-secrets.js'
import { pathnameOf } from '../../wire/request.js'
import type { Capture } from '../capture.js'
import type { Authority } from './authority.js'
import { type Destination, Forwarding } from './forwarding.js'
import { decrypt, isModelHost, passUpgrade, refusalOf, tunnel, turnDown } from './proxy.js'
import type { Routes, Visit } from './routes.js'

/** Where the gateway of a child posts the environment of a program that it starts. The address is the password. */
export const SECRETS_PATH = '/secrets'

/** A `..` in any spelling, which would lead out of the upstream path that the test named. */
const STEP_UP = /(^|[/\\]|%2f|%5c)(\.|%2e){2}($|[/\\;]|%2f|%5c)/i
const ASK_FOR_SECRET = 'Basic realm="quickstarted"'
const NO_ADDRESS = 'quickstarted: the gateway has no such address. A client must keep the path of its base URL'
const NO_WEBSOCKET = 'quickstarted: the gateway carries no WebSocket. Connect to the vendor directly'

/**
 * Java's HttpClient and `curl --http2` offer every plain request an upgrade to HTTP/2. Node would hand over the whole
 * connection for that, and Node 20 has no option to decline.
 */
class Incoming extends IncomingMessage {
  declare private asksToUpgrade: boolean

  get upgrade(): boolean {
    return this.asksToUpgrade && this.headers.upgrade !== 'h2c'
  }

  set upgrade(asks: boolean) {
    this.asksToUpgrade = asks
  }
}

/** One server takes base URLs, requests for a proxy, and the connections that the proxy has decrypted. */
export class GatewayServer {
  // A model can take minutes, and a client must not find its connection closed between two calls.
  readonly http = createServer({ IncomingMessage: Incoming, requestTimeout: 0, keepAliveTimeout: 0 })
  private readonly visits = new WeakMap<Socket, Visit>()
  private readonly decrypted = new WeakMap<Duplex, { visit: Visit; upstream: URL }>()

  constructor(
    private readonly capture: Capture,
    private readonly routes: Routes,
    private readonly authority: () => Authority,
  ) {
    this.http
      .on('request', (request, response) => this.serve(request, response))
      .on('upgrade', (request, socket) => this.upgrade(request, socket.on('error', ignore)))
      .on('connect', (request, socket: Socket, head) => {
        socket.on('error', ignore).unshift(head)
        this.connect(request, socket).catch(() => socket.destroy())
      })
      .on('connection', (socket) => {
        // A note left behind would exempt the next program that gets this port from metering.
        const note = meteredNote(socket.localPort, socket.remotePort)
        socket.once('close', () => capture.board.remove(note))
      })
  }

  private serve(request: IncomingMessage, response: ServerResponse): void {
    const url = request.url ?? ''
    const decrypted = this.decrypted.get(request.socket)
    const visit = decrypted ? undefined : this.visitOn(request.socket, addressInPath(url))
    if (decrypted) this.forward(request, response, { ...decrypted, rest: url, ownPath: '' })
    else if (visit?.route.kind === 'base URL') this.serveBaseUrl(request, response, visit as Visit<BaseRoute>)
    else if (/^https?:\/\//.test(url) && URL.canParse(url)) this.serveAsProxy(request, response, new URL(url))
    else if (url === SECRETS_PATH && this.routes.visit(request.headers.authorization)) {
      void json(request)
        .then((env) => learnSecrets(env as Environment))
        .catch(ignore)
        .then(() => response.end())
    } else response.writeHead(404).end(NO_ADDRESS)
  }

  private serveBaseUrl(request: IncomingMessage, response: ServerResponse, visit: Visit<BaseRoute>): void {
    const ownPath = `/${visit.address}`
    const rest = request.url?.slice(ownPath.length) ?? ''
    const upstream = new URL(visit.route.upstream)
    // Anthropic's SDKs take ANTHROPIC_BASE_URL to end before /v1. The AI SDK, and so opencode, take it to end after.
    const lacksVersion =
      upstream.href === 'https://api.anthropic.com/' && /^\/(messages|models|files|skills)\b/.test(rest)
    if (STEP_UP.test(pathnameOf(rest))) response.writeHead(404).end()
    else this.forward(request, response, { visit, upstream, rest: lacksVersion ? `/v1${rest}` : rest, ownPath })
  }

  /** Some clients, such as axios, send a proxy the whole URL instead of asking it for a connection. */
  private serveAsProxy(request: IncomingMessage, response: ServerResponse, url: URL): void {
    const visit = this.proxyVisit(request)
    const isMetered = this.isMeteredBySender(request.socket)
    const refusal = visit && !isMetered && refusalOf(visit, url)
    if (!visit) response.writeHead(407, { 'proxy-authenticate': ASK_FOR_SECRET }).end()
    else if (refusal) response.writeHead(403).end(refusal)
    else {
      const onlyPasses = isMetered || !isModelHost(visit.route, url)
      const rest = url.pathname + url.search
      this.forward(request, response, { visit, upstream: new URL(url.origin), rest, ownPath: '', onlyPasses })
    }
  }

  private async connect(request: IncomingMessage, client: Socket): Promise<void> {
    const visit = this.proxyVisit(request)
    if (!visit) return turnDown(client, 407, undefined, `proxy-authenticate: ${ASK_FOR_SECRET}\r\n`)
    const target = new URL(`https://${request.url}`)
    if (this.isMeteredBySender(client)) return tunnel(client, visit, target)
    const refusal = refusalOf(visit, target)
    if (refusal) return turnDown(client, 403, refusal)
    if (!isModelHost(visit.route, target)) return tunnel(client, visit, target)

    const secure = await decrypt(client, visit, target, this.authority())
    if (!secure) return
    this.decrypted.set(secure, { visit, upstream: target })
    this.http.emit('connection', secure)
  }

  private upgrade(request: IncomingMessage, socket: Duplex): void {
    const decrypted = this.decrypted.get(socket)
    // Codex takes a 426 as the sign to post instead, which can be metered.
    if (!decrypted || pathnameOf(request.url ?? '').endsWith('/responses')) turnDown(socket, 426, NO_WEBSOCKET)
    else passUpgrade(request, socket, decrypted.visit, decrypted.upstream)
  }

  private forward(request: IncomingMessage, response: ServerResponse, destination: Destination): void {
    new Forwarding(this.capture, request, response, destination).start()
  }

  private visitOn(socket: Socket, address: string | undefined): Visit | undefined {
    const known = this.visits.get(socket)
    const visit = known?.address === address ? known : this.routes.visit(address)
    if (visit) this.visits.set(socket, visit)
    return visit
  }

  private proxyVisit({ headers }: IncomingMessage): Visit<ProxyRoute> | undefined {
    const visit = this.routes.visit(addressInCredentials(headers['proxy-authorization']))
    return visit?.route.kind === 'base URL' ? undefined : (visit as Visit<ProxyRoute> | undefined)
  }

  private isMeteredBySender({ localPort, remotePort }: Socket): boolean {
    return this.capture.board.read(meteredNote(localPort, remotePort)) === true
  }
}

function ignore(): void {}
