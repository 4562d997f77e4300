import type { Undo } from '../basics/patch.js'
import type { Carried } from '../context/carried.js'
import type { Host, Scope } from '../context/host.js'
import { ProcessContext } from '../context/process-context.js'
import { Servers } from '../context/servers.js'
import { type Admission, admit, admitInTurn } from '../meter/admission.js'
import type { Caller } from '../meter/attribution.js'
import { renameFor } from '../meter/swap.js'
import { reportMissingHook } from '../meter/unmetered.js'
import { Children, type ParentOptions } from '../processes/children.js'
import { Gateway } from '../processes/gateway/gateway.js'
import type { ModelRequest } from '../wire/request.js'
import type { Rename } from '../wire/swap.js'

export interface CaptureOptions extends ParentOptions {
  /** In a child, asked about each refused call that no scope names a test for. If true, its caller is never answered. */
  withholds?(refusal: Error, caller: Caller): boolean
}

/** What the transports of one process share, and their way to its meter. */
export class Capture extends ProcessContext<CaptureOptions> {
  readonly servers = new Servers(this)
  readonly gateway = new Gateway(this)
  readonly children = new Children(this, this.gateway)
  /** Admitted `fetch` calls whose answers have not begun, among which undici's queued requests find their own. */
  readonly unanswered = new Set<Carried>()
  /** The same for `node:http`. A handler of msw may be holding one. */
  readonly unansweredHttp1 = new Set<object>()
  /** For the patches that are made only once a transport is used. They run when the hooks come off. */
  readonly undos: Undo[] = []

  constructor(
    host: Host,
    options: CaptureOptions,
    /** Notes that `part` is gone from Node or undici, so that the run does not pass for complete. */
    readonly lacks = (part: string) => reportMissingHook(host.meter, part),
  ) {
    super(host, options)
  }

  /** Asks the meter whether a request may go that cannot be held back. */
  admit(request: ModelRequest, scope: Scope | undefined): Admission {
    const caller = this.prepare(request, scope)
    return this.withholdIfLooping(admit(this.meterFor(caller), request, caller), scope, caller)
  }

  /** Calls `act` when it is the request's turn, which is mostly at once. Gives the function that gives up waiting. */
  admitInTurn(request: ModelRequest, scope: Scope | undefined, act: (admission: Admission) => void): () => void {
    const caller = this.prepare(request, scope)
    return admitInTurn(this.meterFor(caller), request, caller, (admission) =>
      act(this.withholdIfLooping(admission, scope, caller)),
    )
  }

  /** The swaps that apply in a scope, for a transport that must act before it can ask. */
  renameIn(scope: Scope | undefined): Rename | undefined {
    return renameFor(this.attribute(scope))
  }

  /** Whether no byte of a request to `host` may leave before the meter has seen all of it. */
  mustHold(host: string, scope: Scope | undefined, socketPath?: string): boolean {
    return this.attribute(scope).session.execution.isGuarded || this.servers.isMetered(host, socketPath)
  }

  private prepare(request: ModelRequest, scope: Scope | undefined): Caller {
    const caller = this.callerIn(scope)
    request.toMeteredServer = this.servers.isMetered(request.host, request.socketPath)
    request.mayBeRelayed = scope?.servesStranger
    return caller
  }

  private withholdIfLooping(admission: Admission, scope: Scope | undefined, caller: Caller): Admission {
    const isUnscoped = !scope?.session && !scope?.ticket
    if (admission.action === 'refuse' && isUnscoped && this.options.withholds?.(admission.error, caller)) {
      return { ...admission, ready: new Promise(() => {}) }
    }
    return admission
  }
}
