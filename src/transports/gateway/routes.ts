import type { Scope } from '../../context/host.js'
import type { Session } from '../../meter/execution.js'
import { bookUnmetered } from '../../meter/unmetered.js'
import { type Holder, holderNote, withoutAlias } from '../../processes/gateway/address.js'
import type { GatewayRoute } from '../../processes/gateway/orders.js'
import type { Capture } from '../capture.js'
import { Upstreams } from './upstream.js'

export const GATEWAY = 'gateway'

/** A route as one program uses it on one connection, perhaps under an alias. */
export class Visit<Route extends GatewayRoute = GatewayRoute> {
  private callerName: string | undefined

  constructor(
    private readonly capture: Capture,
    readonly address: string,
    readonly route: Route,
    readonly upstreams: Upstreams,
  ) {}

  /** Absent under `plan`. */
  session(): Session | undefined {
    const { ticket } = this.route
    return ticket && this.capture.guests.callerFor(ticket).session
  }

  program(): string {
    return this.holder()?.name ?? GATEWAY
  }

  /** Whose model call this is. The program may be a server that relays a call which is booked already. */
  caller(): Scope {
    this.callerName ??= this.vouchForHolder()
    return { session: this.session(), process: this.callerName, servesStranger: true }
  }

  bookUnmetered(): void {
    const session = this.session()
    if (session) bookUnmetered(session, this.program())
  }

  warn(code: string, message: string): void {
    this.session()?.execution.books.warn(code, message)
  }

  warnIfTestFails(code: string, message: string): void {
    const session = this.session()
    if (!session) return
    const { journal } = session.execution.books
    journal.add(['warning_if_failed', session.key(), code, message])
    journal.flush()
  }

  /** A model call shows that the launch uses the gateway, so its unmetered records are taken back. Gives its name. */
  private vouchForHolder(): string {
    const { name = GATEWAY, records = [] } = this.holder() ?? {}
    for (const { ticket, ignoresProxy } of records) {
      if (ignoresProxy && this.route.kind !== 'base URL') continue
      const entry = this.capture.guests.callerFor(ticket).serving
      if (entry?.records.length) entry.write([])
    }
    return name
  }

  private holder(): Holder | undefined {
    return this.capture.board.read<Holder>(holderNote(this.address))
  }
}

/** The routes that the gateway's thread has been given. */
export class Routes {
  private readonly routes = new Map<string, GatewayRoute>()
  /** Routes with the same variables share their connections. */
  private readonly upstreams = new Map<string, Upstreams>()

  constructor(private readonly capture: Capture) {}

  add(route: GatewayRoute): void {
    this.routes.set(route.address, route)
  }

  /** Gives nothing for an address that was never handed out. */
  visit(address = ''): Visit | undefined {
    const route = this.routes.get(withoutAlias(address))
    if (!route || !/^[\w-]+$/.test(address)) return undefined
    const key = JSON.stringify(route.network)
    const upstreams = this.upstreams.get(key) ?? new Upstreams(route.network)
    this.upstreams.set(key, upstreams)
    return new Visit(this.capture, address, route, upstreams)
  }
}
