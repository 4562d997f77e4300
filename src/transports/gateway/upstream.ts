import { type Agent, request as httpRequest } from 'node:http'
import { connect, type Socket } from 'node:net'
import type { SecureContext } from 'node:tls'
import { HttpsProxyAgent } from 'https-proxy-agent'
import { getProxyForUrl } from 'proxy-from-env'
import { type Environment, withEnvironment } from '../../basics/environment.js'
import { httpsProxyOf } from '../../processes/gateway/variables.js'
import { isLoopback } from '../../wire/request.js'
import { trustedBy } from './trust.js'

/** As for Node's own agent. A connection that has been idle for longer may be closing as we reuse it. */
const IDLE_MS = 5000

export const unbracketed = (hostname: string): string => hostname.replace(/^\[|\]$/g, '')

export const senderFor = ({ protocol }: URL): typeof httpRequest =>
  protocol === 'https:' ? process.getBuiltinModule('node:https').request : httpRequest

/** Reaches hosts as a program with these variables would: through its proxy, and trusting whom it trusts. */
export class Upstreams {
  private readonly agents = new Map<string, Agent | undefined>()
  private context: SecureContext | undefined

  constructor(readonly network: Environment) {}

  agentFor(url: URL): Agent | undefined {
    if (!this.agents.has(url.origin)) this.agents.set(url.origin, this.newAgent(url))
    return this.agents.get(url.origin)
  }

  /** Opens a plain connection. If the user's proxy turns it down, the error has that answer's `status`. */
  tunnel(url: URL): Promise<Socket> {
    const port = Number(url.port || 443)
    return new Promise((resolve, reject) => {
      const proxy = this.proxyFor(url)
      if (!proxy) {
        const socket = connect({ host: unbracketed(url.hostname), port, allowHalfOpen: true, noDelay: true })
        socket.on('connect', () => resolve(socket)).on('error', reject)
        return
      }
      const path = `${url.hostname}:${port}`
      const headers = { host: path, ...credentialsFor(proxy) }
      const ca = proxy.protocol === 'https:' ? trustedBy(this.network) : undefined
      const options = { method: 'CONNECT', path, headers, agent: false, ca, servername: proxy.hostname }
      senderFor(proxy)(proxy.origin, options)
        .on('connect', ({ statusCode: status }, socket, head) => {
          socket.unshift(head)
          if (status === 200) return resolve(socket)
          socket.destroy()
          reject(Object.assign(new Error('the proxy refused'), { status }))
        })
        .on('error', reject)
        .end()
    })
  }

  private newAgent(url: URL): Agent | undefined {
    const proxy = this.proxyFor(url)
    const isHttpProxy = proxy && /^https?:$/.test(proxy.protocol)
    if (!isHttpProxy && url.protocol === 'http:') return undefined
    this.context ??= process.getBuiltinModule('node:tls').createSecureContext({ ca: trustedBy(this.network) })
    const options = { keepAlive: true, secureContext: this.context }
    if (!isHttpProxy) return new (process.getBuiltinModule('node:https').Agent)({ ...options, timeout: IDLE_MS })
    const agent = new HttpsProxyAgent(proxy, options)
    // Its own options are for the connection to the proxy. These go to each request.
    Object.assign(agent.options, { secureContext: this.context })
    return agent
  }

  private proxyFor(url: URL): URL | undefined {
    if (isLoopback(url.host)) return undefined
    const { network } = this
    // Without a scheme, the library would take it for an HTTPS proxy.
    const https_proxy = httpsProxyOf(network).replace(/^(?!\w+:\/\/|$)/, 'http://')
    // The library takes "example.com" in `NO_PROXY` for one host, and most programs for a domain.
    const no_proxy = (network.no_proxy || network.NO_PROXY)?.replace(/(?<![^\s,])\w[^\s,]*/g, '$&,.$&')
    const proxy = withEnvironment({ ...network, https_proxy, no_proxy }, () => getProxyForUrl(url.href))
    return URL.canParse(proxy) ? new URL(proxy) : undefined
  }
}

function credentialsFor({ username, password }: URL): Record<string, string> {
  if (!username && !password) return {}
  return {
    'proxy-authorization': `Basic ${Buffer.from(decodeURIComponent(`${username}:${password}`)).toString('base64')}`,
  }
}
