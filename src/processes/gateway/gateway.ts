import { subscribe, unsubscribe } from 'node:diagnostics_channel'
import type { Socket } from 'node:net'
import type { Environment } from '../../basics/environment.js'
import { messageOf } from '../../basics/error.js'
import type { Undo } from '../../basics/patch.js'
import type { ProcessContext } from '../../context/process-context.js'
import { type Ticket, ticketFor } from '../../context/tickets.js'
import type { Execution, Session } from '../../meter/execution.js'
import { meterOf } from '../../meter/meter.js'
import { learnSecrets } from '../../secrets/known-secrets.js'
import { type Holder, holderNote, isGatewayUrl, meteredNote, newAddress, proxyUrl } from './address.js'
import { maySpend, type Order, type ProxyRoute, type Receipt } from './orders.js'
import { GatewayThread } from './thread.js'
import {
  baseUrlVariables,
  checkBaseUrls,
  hasOurProxy,
  hasSocksProxy,
  hostsOfBaseUrls,
  loopbackExemption,
  networkOf,
  portOfOurProxy,
  proxyVariables,
} from './variables.js'

/** https://nodejs.org/api/diagnostics_channel.html#event-netclientsocket */
const NEW_SOCKET = 'net.client.socket'

/** Hands out addresses of the gateway, and starts it for the first. */
export class Gateway {
  port: number | undefined
  /** The addresses that running children were given. */
  readonly heldAddresses = new Set<string>()
  private thread: GatewayThread | undefined
  private readonly users = new WeakSet<Execution>()

  constructor(private readonly context: ProcessContext) {}

  isUsedBy(execution: Execution): boolean {
    return this.users.has(execution)
  }

  /** A base URL for `session` that forwards to `upstream`. Outside a run it is `upstream` itself. */
  urlFor(session: Session, upstream: string, env: Environment = process.env): string {
    const ticket = isGatewayUrl(upstream) ? undefined : this.enrol(session)
    if (!ticket) return upstream
    const address = newAddress()
    const { port } = this.ask({ kind: 'base URL', address, ticket, upstream, network: networkOf(env) })
    // A password in the URL stays the client's to send.
    const { username, password } = new URL(upstream)
    return `http://${username || password ? `${username}:${password}@` : ''}127.0.0.1:${port}/${address}`
  }

  /** A copy of `base` with which a program's model calls go through the gateway. */
  environmentFor(session: Session, base: Environment): Environment {
    checkBaseUrls(base)
    const env = { ...base, ...this.meteringVariables(session, base) }
    this.shareSecrets(session, base)
    return env
  }

  /** What `proxy: true` adds to the environment of a program that nothing is known to meter. */
  watchingVariables(session: Session, env: Environment): Environment {
    if (!session.execution.books.settings.proxy || hasOurProxy(env)) return {}
    try {
      return this.meteringVariables(session, env)
    } catch (error) {
      this.reportFailure(error)
      return {}
    }
  }

  /** In a run that may not spend, the variables of a proxy that refuses an unmetered program's connections to vendors. */
  refusingVariables(session: Session, env: Environment): Environment {
    if (maySpend(session.execution.books.settings) || hasOurProxy(env)) return {}
    return this.proxyFor('refusing proxy', session, env)
  }

  /** Makes a child's secrets known wherever its calls, or what it prints, may be recorded. They touch no file. */
  shareSecrets(session: Session, env: Environment, addresses: string[] = []): void {
    const { mode, transcripts } = session.execution.books.settings
    learnSecrets(env)
    // In these modes the gateway saves no text, so it needs no secrets.
    if (mode === 'plan' || (mode === 'live' && !transcripts)) return
    const [address] = addresses
    const port = address && this.context.board.read<Holder>(holderNote(address))?.port
    const elsewhere = port && port !== this.port ? { port, address } : undefined
    if (this.thread || elsewhere) this.ask({ kind: 'secrets', env: { ...env }, elsewhere })
  }

  /** This process meters its own calls, so the proxy must let them pass, or they would count twice. */
  watchOwnConnections(): Undo {
    const note = ({ remoteAddress, remotePort, localPort }: Socket) => {
      if (remoteAddress !== '127.0.0.1' || ![this.port, portOfOurProxy(process.env)].includes(remotePort)) return
      this.context.board.post(meteredNote(remotePort, localPort), true)
    }
    const onSocket = (message: unknown) => {
      const { socket } = message as { socket: Socket }
      socket.prependOnceListener('connect', () => note(socket))
    }
    subscribe(NEW_SOCKET, onSocket)
    return () => unsubscribe(NEW_SOCKET, onSocket)
  }

  stop(): void {
    this.thread?.stop()
  }

  private meteringVariables(session: Session, env: Environment): Environment {
    if (!this.enrol(session)) return {}
    const urls = baseUrlVariables(env, (upstream) => this.urlFor(session, upstream, env))
    if (hasOurProxy(env) || hasSocksProxy(env)) return { ...urls, ...loopbackExemption(env) }
    return { ...urls, ...this.proxyFor('metering proxy', session, env) }
  }

  private proxyFor(kind: ProxyRoute['kind'], session: Session, env: Environment): Environment {
    const address = newAddress()
    const hosts = [...hostsOfBaseUrls(env), ...(session.execution.books.settings.proxyHosts ?? [])]
    const { port, trust } = this.ask({ kind, address, hosts, ticket: ticketFor(session), network: networkOf(env) })
    return { ...proxyVariables(env, proxyUrl(address, port), hosts), ...trust }
  }

  /** Notes that the session's execution uses the gateway, and gives its ticket. There is none outside a run. */
  private enrol(session: Session): Ticket | undefined {
    const ticket = ticketFor(session)
    if (!ticket || this.isUsedBy(session.execution)) return ticket
    this.users.add(session.execution)
    this.context.hasStartedChildren = true
    // An address can outlive its test, and the gateway must then know which tests run.
    meterOf(session.execution).shared.addGuest()
    return ticket
  }

  private ask(order: Order): Receipt {
    this.thread ??= new GatewayThread(this.context.lastingFolder, (error) => {
      this.thread = undefined
      this.reportFailure(error)
    })
    const reply = this.thread.ask(order)
    this.port = reply.port
    return reply
  }

  private reportFailure(error: unknown): void {
    const message = `The gateway stopped (${messageOf(error)}). Run again, and report it if it recurs.`
    this.context.host.meter.warn('gateway_failed', message)
  }
}
