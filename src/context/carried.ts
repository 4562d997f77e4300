import type { Caller } from '../meter/attribution.js'
import type { Observer } from '../meter/observer.js'
import { endingOf } from '../wire/ending.js'
import { type ModelRequest, pathnameOf } from '../wire/request.js'

/**
 * A call that a `fetch` wrapper has had admitted, and what the transports below it have found out. They must not count
 * its request again. The code in between may be anyone's, though, and send several requests, or other ones.
 */
export class Carried {
  /** What the code below the wrapper runs in. Until it sends the request on, it is like a server that handles it. */
  readonly scope: Caller & { carrying: Carried }
  /** An inner transport has seen the request. */
  dispatched = false
  /** A mock in front of `fetch` let the request through. */
  passedThrough = false
  /** Its own request was made with msw's `bypass()`, so no handler can be holding it. */
  isBypass = false
  /** A request has been sent for it, and has neither an answer nor an error yet. */
  awaitsAnswer = false
  /** Known once the request has a socket. */
  wasMocked: (() => boolean) | undefined
  /** It was refused after it had been admitted. */
  refusal: Error | undefined
  private mayBeBilled = false

  constructor(
    readonly observer: Observer,
    private readonly request: Pick<ModelRequest, 'route' | 'path'>,
    /** Books one more call, whose usage is unknown, or gives its refusal. */
    private readonly bookAnother: () => Error | undefined,
  ) {
    this.scope = { ...observer.sender, carrying: this }
  }

  /** A wrapper may have put a base path before it. */
  hasPath(path: string): boolean {
    return pathnameOf(path).endsWith(pathnameOf(this.request.path))
  }

  /**
   * A wrapper may send a vendor's request anywhere, and so may a redirect. An app's handler makes model calls of its own:
   * before the request is sent or, behind a mocked socket, while it waits for its answer.
   */
  covers(path: string): boolean {
    const wasTurnedAway = this.dispatched && !this.mayBeBilled
    return !this.observer.ended && (wasTurnedAway || this.request.route.customary === true || this.hasPath(path))
  }

  /** Call it for each request that is sent for this call. The wrapper shows us the answer to only one of them. */
  dispatch(): void {
    if (this.mayBeBilled) this.refusal ??= this.bookAnother()
    this.dispatched = this.awaitsAnswer = this.mayBeBilled = true
    this.scope.serving = undefined
  }

  /** After a redirect or a rejection, the next request is the same call. */
  answered(status: number): void {
    this.awaitsAnswer = false
    if (status >= 300) this.mayBeBilled = false
  }

  failed(error: unknown): void {
    this.awaitsAnswer = false
    if (endingOf({ sent: true, error }) === 'unsent') this.mayBeBilled = false
  }
}

/** The call of a `fetch` further out that a request to `path` in this scope is sent for. */
export const carriedIn = (scope: { carrying?: Carried } | undefined, path: string): Carried | undefined =>
  scope?.carrying?.covers(path) ? scope.carrying : undefined
