import type { Environment } from '../../basics/environment.js'
import { rules } from '../../basics/fields.js'
import { isListed, isLoopback } from '../../wire/request.js'
import { mayCoverVendor } from '../../wire/vendor-hosts.js'
import { ALL_VENDORS, OTHER_URL_VARIABLES, SIGNED_URL_VARIABLES, URL_VARIABLES } from '../../wire/vendor-variables.js'
import { isGatewayUrl } from './address.js'

// The environment variables that point a program at the gateway.

/** Each names a file of certificates that some programs trust. */
export const TRUST_VARIABLES = [
  'SSL_CERT_FILE',
  'REQUESTS_CA_BUNDLE',
  'AWS_CA_BUNDLE',
  'NODE_EXTRA_CA_CERTS',
  'CURL_CA_BUNDLE',
  'CODEX_CA_CERTIFICATE',
]

const bothCases = (...names: string[]): string[] => names.flatMap((name) => [name.toLowerCase(), name])
const PROXY_VARIABLES = bothCases('HTTPS_PROXY', 'ALL_PROXY', 'HTTP_PROXY')
const LOOPBACK = ['localhost', '127.0.0.1', '::1']

const pick = (env: Environment, names: string[]): Environment =>
  Object.fromEntries(names.flatMap((name) => (env[name] ? [[name, env[name]]] : [])))

export const httpsProxyOf = (env: Environment): string =>
  env.https_proxy || env.HTTPS_PROXY || env.all_proxy || env.ALL_PROXY || ''

export const hasOurProxy = (env: Environment): boolean => isGatewayUrl(httpsProxyOf(env))

export const portOfOurProxy = (env: Environment): number | undefined =>
  hasOurProxy(env) ? Number(/\d+$/.exec(httpsProxyOf(env))?.[0]) : undefined

/** The gateway can pass connections on only to an HTTP proxy. */
export const hasSocksProxy = (env: Environment): boolean => /^socks/i.test(httpsProxyOf(env))

/** The proxy and trust variables of `env`. If it names no proxy of the user's, that of this process is used. */
export function networkOf(env: Environment): Environment {
  const withProxy = [env, process.env].find((each) => PROXY_VARIABLES.some((name) => each[name]) && !hasOurProxy(each))
  const ofTrust = [...TRUST_VARIABLES, 'SSL_CERT_DIR']
  const proxies = pick(withProxy ?? {}, [...PROXY_VARIABLES, ...bothCases('NO_PROXY')])
  return { ...proxies, ...pick(process.env, ['NODE_EXTRA_CA_CERTS']), ...pick(env, ofTrust) }
}

/** The hosts in an environment's base URLs. */
export function hostsOfBaseUrls(env: Environment): string[] {
  const urls = [...URL_VARIABLES, ...OTHER_URL_VARIABLES, ...SIGNED_URL_VARIABLES].map((name) => env[name] ?? '')
  const hosts = urls.filter(rules.httpUrl.accepts).map((url) => new URL(url).hostname)
  return hosts.filter((host) => !isLoopback(host))
}

/** Sends HTTPS to `proxy`. Plain HTTP and loopback go as they would without us. */
export function proxyVariables(env: Environment, proxy: string, hosts: string[]): Environment {
  const exempt = exemptHosts(env)
  // A vendor in NO_PROXY would bypass us, so such entries go. The gateway still reaches those hosts without a proxy.
  const hidesVendor = (entry: string) => {
    const domain = entry.replace(/^\*?\.?|:\d+$/g, '').toLowerCase()
    return mayCoverVendor(domain) || isListed(domain, hosts) || hosts.some((host) => host.endsWith(`.${domain}`))
  }
  const NO_PROXY = [...new Set([...exempt.filter((entry) => entry !== '*' && !hidesVendor(entry)), ...LOOPBACK])].join()
  const switchedOff = exempt.includes('*') ? Object.keys(pick(env, PROXY_VARIABLES)).map((name) => [name, '']) : []
  return { ...Object.fromEntries(switchedOff), HTTPS_PROXY: proxy, https_proxy: proxy, NO_PROXY, no_proxy: NO_PROXY }
}

/** Keeps base URLs of the gateway away from the user's own proxy. */
export function loopbackExemption(env: Environment): Environment {
  const NO_PROXY = [...new Set([...exemptHosts(env), '127.0.0.1'])].join()
  return { NO_PROXY, no_proxy: NO_PROXY }
}

const exemptHosts = (env: Environment): string[] => (env.no_proxy || env.NO_PROXY || '').match(/[^\s,]+/g) ?? []

/** New base URLs for each vendor that an environment mentions. A value that is no URL stays. */
export function baseUrlVariables(env: Environment, urlFor: (upstream: string) => string): Environment {
  const urls: Environment = {}
  for (const name of [...URL_VARIABLES, ...OTHER_URL_VARIABLES]) {
    const upstream = upstreamIn(name, env)
    if (upstream) urls[name] = urlFor(upstream)
  }
  for (const { keys, urls: [main, ...aliases] = [], defaultUrl } of ALL_VENDORS) {
    if (main === undefined || env[main]) continue
    const alias = aliases.find((name) => urls[name])
    if (alias) urls[main] = urls[alias]
    else if (defaultUrl && keys.some((name) => env[name])) urls[main] = urlFor(defaultUrl)
  }
  return urls
}

export function checkBaseUrls(env: Environment): void {
  const wrong = URL_VARIABLES.find((name) => env[name] && !upstreamIn(name, env))
  if (wrong) throw new TypeError(`usage.env: ${wrong} must be ${rules.httpUrl.expected}`)
}

function upstreamIn(name: string, env: Environment): string | undefined {
  const value = env[name]
  if (!value || rules.httpUrl.accepts(value)) return value
  // Ollama's variable may be just a host.
  const withScheme = `http://${/:\d+/.test(value) ? value : `${value}:11434`}`
  return name === 'OLLAMA_HOST' && rules.httpUrl.accepts(withScheme) ? withScheme : undefined
}
