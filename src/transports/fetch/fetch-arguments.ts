import type { Header } from '../../wire/format.js'
import type { RequestChange } from '../../wire/swap.js'
import type { Fetch } from '../hooks.js'

export const isRequest = (input: Parameters<Fetch>[0]): input is Request =>
  typeof input === 'object' && input !== null && 'url' in input

export const methodOf = (input: Parameters<Fetch>[0], init: RequestInit | undefined): string =>
  String(init?.method ?? (isRequest(input) ? input.method : 'GET')).toUpperCase()

/** The arguments of one `fetch`. They stay the caller's very own unless the call has to wait, or to be changed. */
export class FetchArguments {
  readonly request: Request | undefined
  readonly signal: AbortSignal | null | undefined
  /** The type that `fetch` derives from a form or a blob. */
  derivedType: string | undefined
  private parsedHeaders: Headers | undefined

  constructor(
    public input: Parameters<Fetch>[0],
    public init: RequestInit | undefined,
    readonly url: URL,
  ) {
    this.request = isRequest(input) ? input : undefined
    this.signal = init?.signal ?? this.request?.signal
  }

  get method(): string {
    return methodOf(this.input, this.init)
  }

  get path(): string {
    return this.url.pathname + this.url.search
  }

  /** Parsed at the first use, since most calls need no header. */
  get headers(): Headers {
    this.parsedHeaders ??= new Headers(this.init?.headers ?? this.request?.headers)
    return this.parsedHeaders
  }

  readonly header: Header = (name) => this.headers.get(name) ?? (name === 'content-type' ? this.derivedType : undefined)

  /** Call it before any wait. `fetch` reads its arguments at once, so the caller may reuse them for its next call. */
  copy(changes?: RequestInit): void {
    const { init } = this
    const copy: Record<string, unknown> = {}
    // A spread would lose inherited options, as all are in `fetch(url, request)`.
    for (const name in init) copy[name] = init[name as keyof RequestInit]
    if (init?.headers) copy.headers = Symbol.iterator in init.headers ? new Headers(init.headers) : { ...init.headers }
    this.init = { ...copy, ...changes }
    if (!this.request && typeof this.input !== 'string') this.input = this.url
  }

  /** Swaps the model. `read` is the body as it was read, if that was not text. */
  change({ path, headers: changed, bytes: swapped }: RequestChange, read: Buffer | undefined): void {
    const { init, request, derivedType } = this
    const headers = new Headers(this.headers)
    if (swapped && derivedType && !headers.has('content-type')) headers.set('content-type', derivedType)
    for (const [name, value] of Object.entries(changed)) {
      if (value === undefined) headers.delete(name)
      else headers.set(name, value)
    }
    this.copy({ headers: Object.fromEntries(headers) })
    const bytes = swapped ?? (init?.body ? undefined : read)
    // Wrappers beneath us often expect JSON as text. A blob can be sent again after a redirect, and bytes cannot.
    if (bytes) this.copy({ body: typeof init?.body === 'string' ? bytes.toString() : new Blob([bytes as BlobPart]) })

    if (path === this.path) return
    this.input = this.url.origin + path
    if (request)
      this.init = { method: request.method, signal: request.signal, redirect: request.redirect, ...this.init }
  }
}
