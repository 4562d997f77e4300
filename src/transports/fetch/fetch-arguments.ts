import type { RequestChange } from '../../wire/swap.js'
import type { Fetch } from '../hooks.js'

export const isRequest = (input: Parameters<Fetch>[0]): input is Request =>
  typeof input === 'object' && input !== null && 'url' in input

/** A spread would lose the options that are inherited, as they all are in `fetch(url, request)`. */
export function membersOf(init: RequestInit | undefined): RequestInit {
  const members: Record<string, unknown> = {}
  for (const name in init) members[name] = init[name as keyof RequestInit]
  return members
}

/** What was read of a request. `type` is the one that `fetch` derives from a form or a blob. */
interface ReadRequest {
  url: URL
  headers: Headers
  type: string | undefined
  bytes: Buffer | undefined
}

/** The arguments of `fetch` for a request whose model is swapped. */
export function changedFetch(
  [input, init]: Parameters<Fetch>,
  change: RequestChange,
  read: ReadRequest,
): Parameters<Fetch> {
  const headers = new Headers(read.headers)
  if (change.bytes && read.type && !headers.has('content-type')) headers.set('content-type', read.type)
  for (const [name, value] of Object.entries(change.headers)) {
    if (value === undefined) headers.delete(name)
    else headers.set(name, value)
  }
  const options: RequestInit = { ...membersOf(init), headers: Object.fromEntries(headers) }
  const bytes = change.bytes ?? (init?.body ? undefined : read.bytes)
  // Wrappers beneath us often expect JSON as text. A blob can be sent again after a redirect, and bytes cannot.
  if (bytes) options.body = typeof init?.body === 'string' ? bytes.toString() : new Blob([bytes as BlobPart])

  const { origin, pathname, search } = read.url
  if (change.path === pathname + search) return [input, options]
  const inherited = isRequest(input) && { method: input.method, signal: input.signal, redirect: input.redirect }
  return [origin + change.path, { ...inherited, ...options }]
}
