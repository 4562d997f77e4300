import type { RawRecord } from '../domain/raw.js'
import type { Header } from './format.js'
import type { Route } from './routes.js'

/** A request on a route that may be a model call, as a transport describes it. */
export interface ModelRequest {
  route: Route
  method: string
  /** The host, with its port if that was given. */
  host: string
  /** The path and the query. */
  path: string
  /** `undefined` if the transport cannot read it. */
  body: string | undefined
  /** The body as it is sent, where the transport has it as bytes. */
  bytes?: Buffer
  /** The start of a body that is still being produced, and cannot be waited for. */
  bodyStart?: string
  /** The Unix socket that it is sent through. */
  socketPath?: string
  /** It goes to a server of this run, whose own calls are metered. */
  toMeteredServer?: boolean
  /** It may pass on another request that we cannot identify, since a server or a program behind the gateway sent it. */
  mayBeRelayed?: boolean
  header: Header
  /** In lower case. Transports that can be replayed give them. */
  headerNames?(): string[]
  /** What to do instead, if the transport cannot be replayed. */
  unreplayable?: string
  /** Why the transport cannot change it any more, in words that follow "the request". */
  unchangeable?: string
  /** The model that the code asked for, where a swap has put another in its place. */
  swappedFrom?: string
}

/** The times of a live call, which its recording keeps. */
export interface CallTimes extends Pick<RawRecord, 'first_byte_ms' | 'first_token_ms' | 'duration_ms'> {
  /** In milliseconds since 1970. */
  started_at: number
}

/** An answer given in the vendor's place: a refusal or a recording. */
export interface LocalAnswer {
  status: number
  headers: Record<string, string>
  chunks: Uint8Array[]
  /** The recorded caller gave up at this point, so the stream stays open. */
  open?: boolean
  times?: CallTimes
}

export const pathnameOf = (path: string): string => path.split('?', 1)[0] as string

const hostnameOf = (host: string): string => host.toLowerCase().replace(/:\d+$/, '')

export const isLoopback = (host: string): boolean =>
  /^(localhost|.+\.localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1\])$/.test(hostnameOf(host))

/** An entry without a port covers every port. */
export const isListed = (host: string, hosts: readonly string[] = []): boolean =>
  hosts.some((entry) => [host.toLowerCase(), hostnameOf(host)].includes(entry.toLowerCase()))

const CONVERSATION = /^(?:messages?|inputs?|contents?|prompt|system|instructions|system_?instruction|chat_history)$/i

/** Whether the model reads this field of a request. Any other is for the vendor. */
export const isConversation = (field: string): boolean => CONVERSATION.test(field)
