import type { Ticket } from '../../context/tickets.js'
import { isLoopback } from '../../wire/request.js'

// An address is the secret part of a gateway's URL: the path of a base URL, or the user's name in a proxy's URL. It is
// a route's random token, to which a launch may add an alias.

const PREFIX = 'quickstarted-'
const ADDRESS = `${PREFIX}[\\da-f]{32}(?:_[a-z\\d]+)?`
const IN_TEXT = new RegExp(`(?<=/)${ADDRESS}(?![\\da-f])`, 'g')
const AT_START = new RegExp(`^/(${ADDRESS})(?=$|[/?])`)
const TOKEN_BYTES = 16

/** Tests mock `randomBytes` and `randomUUID`, which would give every session the same address. */
export const newAddress = (): string =>
  PREFIX + process.getBuiltinModule('node:crypto').randomFillSync(Buffer.alloc(TOKEN_BYTES)).toString('hex')

export const withoutAlias = (address: string): string => address.split('_', 1)[0] as string

export const withAlias = (address: string, alias: string): string => `${withoutAlias(address)}_${alias}`

export const addressesIn = (text: string): string[] => [...new Set(text.match(IN_TEXT))]

export const isGatewayUrl = (text: string): boolean => addressesIn(text).length > 0

export const addressInPath = (path: string): string | undefined => AT_START.exec(path)?.[1]

/** The `x` is a dummy password, without which some clients send no credentials. */
export const proxyUrl = (address: string, port: number): string => `http://${address}:x@127.0.0.1:${port}`

export const addressInCredentials = (header = ''): string =>
  Buffer.from(header.replace(/^basic /i, ''), 'base64')
    .toString()
    .split(':', 1)[0] as string

/** The gateway meters such a request, so its sender must not. */
export function isToGateway(target: string, host = ''): boolean {
  if (!target.includes(PREFIX)) return false
  const [, hostInUrl, path = ''] = /^(?:http:\/\/(?:[^/]*@)?([^/]*))?(.*)/.exec(target) ?? []
  return AT_START.test(path) && isLoopback(hostInUrl ?? host)
}

/** The launch that was given an address. */
export interface Holder {
  name: string
  /** That of the gateway which the address leads to. */
  port: number | undefined
  /** Its unmetered records, which the gateway takes back when the launch sends it a model call. */
  records: { ticket: Ticket; ignoresProxy: boolean }[]
}

export const holderNote = (address: string): string => `holder-${address}`

/** The name of the note that a process leaves for a connection whose calls it meters itself. */
export const meteredNote = (gatewayPort?: number, clientPort?: number): string => `metered-${gatewayPort}-${clientPort}`
