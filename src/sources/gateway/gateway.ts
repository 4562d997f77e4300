import type { Worker } from 'node:worker_threads'
import { bundlePath } from '../../basics/bundles.js'
import type { Environment } from '../../basics/environment.js'
import { rules } from '../../basics/fields.js'
import { onRealDisk } from '../../basics/node-internals.js'
import type { Execution } from '../../meter/execution.js'
import type { Session } from '../../meter/session.js'
import type { Capture } from '../capture.js'
import { ALL_VENDORS } from '../children/vendor-variables.js'
import { type Ticket, ticketFor } from '../tickets.js'
import { isGatewayUrl, pathFor } from './address.js'

/** One address of the gateway: whose calls it takes, and the one place that they go to. */
export interface GatewayRoute {
  token: string
  upstream: string
  ticket: Ticket
}

const TOKEN_BYTES = 16
const PROXY_VARIABLES = ['HTTP_PROXY', 'http_proxy', 'ALL_PROXY', 'all_proxy']

/** Hands out addresses of the gateway. It runs on a thread of its own, because `spawnSync` blocks this one. */
export class Gateway {
  private thread: Worker | undefined
  /** The thread answers each route with its port, in order. */
  private readonly waiting: { resolve(port: number): void; reject(error: Error): void }[] = []
  private readonly users = new WeakSet<Execution>()

  constructor(private readonly capture: Capture) {}

  isUsedBy(execution: Execution): boolean {
    return this.users.has(execution)
  }

  /** A base URL for `session` that forwards to `upstream`. Outside a run it is `upstream` itself. */
  async urlFor(session: Session, upstream: string): Promise<string> {
    const ticket = isGatewayUrl(upstream) ? undefined : ticketFor(session)
    if (!ticket) return upstream
    const token = process.getBuiltinModule('node:crypto').randomBytes(TOKEN_BYTES).toString('hex')
    this.users.add(session.execution)
    this.capture.hasStartedChildren = true
    // An address can outlive its test, and the gateway must then know which tests run.
    session.execution.meter.shared.addGuest()
    const port = await this.send({ token, upstream, ticket })
    // A password in the URL stays the client's to send.
    const { username, password } = new URL(upstream)
    return `http://${username || password ? `${username}:${password}@` : ''}127.0.0.1:${port}${pathFor(token)}`
  }

  /** A copy of `base` in which each vendor that it mentions is reached through the gateway. */
  async environmentFor(session: Session, base: Environment): Promise<Environment> {
    const env = { ...base }
    for (const { keys, urls = [], defaultUrl } of ALL_VENDORS) {
      const [main] = urls
      const given = urls.filter((name) => base[name])
      for (const name of given) env[name] = await this.urlFor(session, withScheme(name, base[name] as string))
      if (main === undefined || base[main]) continue
      const [alias] = given
      if (alias) env[main] = env[alias]
      else if (defaultUrl && keys.some((name) => base[name])) env[main] = await this.urlFor(session, defaultUrl)
    }
    if (PROXY_VARIABLES.some((name) => base[name])) {
      const exempt = [base.NO_PROXY ?? base.no_proxy, '127.0.0.1'].filter(Boolean).join(',')
      Object.assign(env, { NO_PROXY: exempt, no_proxy: exempt })
    }
    return env
  }

  stop(): void {
    void this.thread?.terminate()
  }

  private send(route: GatewayRoute): Promise<number> {
    const thread = this.thread ?? this.start()
    thread.ref()
    thread.postMessage(route)
    return new Promise((resolve, reject) => this.waiting.push({ resolve, reject }))
  }

  private start(): Worker {
    const { Worker } = process.getBuiltinModule('node:worker_threads')
    const workerData = this.capture.host.meter.settings.lastingFolder
    const { NODE_OPTIONS: _preloads, ...env } = process.env
    const thread = onRealDisk(() => new Worker(bundlePath('gateway.cjs'), { workerData, env, execArgv: [] }))
    this.thread = thread
    thread.on('message', (port: number) => {
      this.waiting.shift()?.resolve(port)
      if (this.waiting.length === 0) thread.unref()
    })
    thread.on('error', (error) => {
      this.thread = undefined
      this.capture.host.meter.warn(
        'gateway_failed',
        `The gateway stopped (${error.message}). Run again, and report it if it recurs.`,
      )
      for (const { reject } of this.waiting.splice(0)) reject(error)
    })
    return thread
  }
}

/** Ollama's variable may be just a host. */
function withScheme(name: string, value: string): string {
  if (rules.httpUrl.accepts(value)) return value
  if (name === 'OLLAMA_HOST') return `http://${/:\d+/.test(value) ? value : `${value}:11434`}`
  throw new TypeError(`usage.env: ${name} must be ${rules.httpUrl.expected}`)
}
