import type { Server, Socket } from 'node:net'
import { isHttpServer } from '../basics/node-internals.js'
import { override } from '../basics/patch.js'
import type { Caller } from '../meter/attribution.js'
import { meterOf } from '../meter/meter.js'
import { isLoopback } from '../wire/request.js'
import type { Scope } from './host.js'
import type { ProcessContext } from './process-context.js'
import { scopeOfStranger } from './strangers.js'
import { type Ticket, ticketFor } from './tickets.js'

/** An HTTP/1 request, an HTTP/2 stream, or a request on one. */
interface Incoming extends NodeJS.EventEmitter {
  socket?: Socket
  session?: { socket?: Socket }
  id?: number
  stream?: { id?: number }
}

/** A connection's two ports tell who is sending. Over HTTP/2 it takes the stream as well. */
const senderName = (serverPort?: number, clientPort?: number, stream?: number): string =>
  `sender-${serverPort}-${clientPort}-${stream ?? 0}`

const REQUEST_EVENTS = ['request', 'stream', 'checkContinue', 'checkExpectation']

/** A port, or the path of a Unix socket. */
type Address = number | string

const serverName = (address: Address): string => `server-${encodeURIComponent(address)}`

/** The HTTP servers of a run, whose model calls belong to whoever sent the request that they are serving. */
export class Servers {
  /** The tests of other processes that hold a WebSocket to this one. */
  readonly connected = new Set<Ticket>()
  private readonly own = new Set<Address>()
  private readonly senders = new Map<string, Scope>()
  private readonly posted = new Map<string, Caller>()

  constructor(private readonly context: ProcessContext) {}

  /** Whether any request could go to one. If not, senders need no noting. */
  get exist(): boolean {
    return this.own.size > 0 || this.context.hasCompany
  }

  /** Whether a server of this run listens at `host`. */
  isMetered(host: string, socketPath?: string): boolean {
    if (!this.exist || !(socketPath || isLoopback(host))) return false
    const address = socketPath ?? Number(/:(\d+)$/.exec(host)?.[1])
    return this.own.has(address) || this.isElsewhere(address)
  }

  /** Called as each server is constructed. */
  watch(server: Server): void {
    let address: Address | undefined
    override(server, 'emit', (emit, args) => {
      const [event, subject] = args as [string, Incoming]
      if (event === 'listening') address = this.open(server)
      else if (event === 'close' && address !== undefined) this.close(address)
      else if (event === 'upgrade' && isHttpServer(server)) this.noteConnected(subject)
      if (!REQUEST_EVENTS.includes(event) || !isHttpServer(server) || typeof subject?.emit !== 'function')
        return emit(args)

      const { scopes } = this.context.host
      const scope = this.scopeOf(subject)
      // Node emits the body's events outside this scope, so a handler that waits for the body would lose its sender.
      override(subject, 'emit', (emitInner, innerArgs) => scopes.run(scope, () => emitInner(innerArgs)))
      return scopes.run(scope, () => emit(args))
    })
  }

  /** Remembers who is sending on a socket, before the request can reach its server. */
  noteSender(socket: Socket, sender: Scope | undefined, stream?: NodeJS.EventEmitter & { id?: number }): void {
    if (!this.exist) return
    if (socket.connecting) {
      socket.prependOnceListener('connect', () => this.noteSender(socket, sender, stream))
      return
    }
    const { remotePort, localPort } = socket
    if (remotePort === undefined) return
    const isOwn = this.own.has(remotePort)
    if (!isOwn && !this.isElsewhere(remotePort)) return

    const name = senderName(remotePort, localPort, stream?.id)
    if (!this.senders.has(name)) (stream ?? socket).once('close', () => this.forget(name))
    const { session, serving, ticket, candidates, isInHook } = sender ?? {}
    this.senders.set(name, { session, serving, ticket, candidates, isInHook })
    if (!isOwn) this.postSender(name, sender)
  }

  private postSender(name: string, sender: Scope | undefined): void {
    const { session, rivals } = this.context.attribute(sender)
    const { serving } = this.context.callerIn(sender)
    const earlier = this.posted.get(name)
    if (earlier?.session === session && earlier.serving === serving && rivals.length === 0) return
    this.posted.set(name, { session, serving })
    // The server attributes the call again, and would take it for certain unless it knew of the other running tests.
    for (const rival of rivals) meterOf(rival).shared.share(rival)
    const ticket = ticketFor(session, serving?.session.execution === session.execution ? serving : undefined)
    if (ticket) this.context.board.post(name, ticket)
  }

  private forget(name: string): void {
    this.senders.delete(name)
    if (this.posted.delete(name)) this.context.board.remove(name)
  }

  private scopeOf(incoming: Incoming): Scope {
    const socket = incoming.session?.socket ?? incoming.socket
    const name = senderName(socket?.localPort, socket?.remotePort, incoming.stream?.id ?? incoming.id)
    const known = this.senders.get(name)
    const ticket = !known && this.context.hasCompany ? this.context.board.read<Ticket>(name) : undefined
    return known ?? (ticket ? { ticket } : scopeOfStranger(this.context))
  }

  private noteConnected(handshake: Incoming): void {
    const { ticket } = this.scopeOf(handshake)
    if (!ticket) return
    this.connected.add(ticket)
    handshake.socket?.once('close', () => this.connected.delete(ticket))
  }

  private open(server: Server): Address | undefined {
    const bound = isHttpServer(server) ? server.address() : null
    const address = typeof bound === 'string' ? bound : bound?.port
    if (address === undefined) return undefined
    this.own.add(address)
    this.context.board.post(serverName(address), process.pid)
    return address
  }

  private close(address: Address): void {
    this.own.delete(address)
    this.context.board.remove(serverName(address))
  }

  /** A killed server leaves its note behind, and its port may go to a program that is not metered. */
  private isElsewhere(address: Address): boolean {
    const pid = this.context.hasCompany ? this.context.board.read<number>(serverName(address)) : undefined
    try {
      return pid !== undefined && process.kill(pid, 0)
    } catch {
      return false
    }
  }
}
