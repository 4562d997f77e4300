import type { Caller } from '../meter/attribution.js'
import type { Observer } from '../meter/observer.js'
import { endingOf } from '../wire/ending.js'
import { type ModelRequest, pathnameOf } from '../wire/request.js'

/**
 * A call that a `fetch` wrapper has had admitted, and what the transports below it have found out. They must not count
 * its request again. The code in between may be anyone's, though, and send several requests, or other ones.
 */
export class Carried {
  /** The scope of the wrapped `fetch`. Until that sends the request, it counts as serving it, as an in-process app does. */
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
   * Whether a request to `path` is sent for this call. For a vendor's route any path is, since a wrapper may rewrite it,
   * and so is any after a redirect. Under an app's route, another path is a model call that the app's handler makes.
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
