import type { Undo } from '../basics/patch.js'
import type { Carried } from '../context/carried.js'
import type { Host, Scope } from '../context/host.js'
import { NoticeBoard } from '../context/notice-board.js'
import { Servers } from '../context/servers.js'
import { GuestMeters } from '../context/tickets.js'
import { type Admission, admit, admitInTurn } from '../meter/admission.js'
import { type Attribution, attribute, type Caller } from '../meter/attribution.js'
import { type Meter, meterOf } from '../meter/meter.js'
import { renameFor } from '../meter/swap.js'
import { reportMissingHook } from '../meter/unmetered.js'
import { Children } from '../processes/children.js'
import { Gateway } from '../processes/gateway/gateway.js'
import type { Inheritance } from '../processes/inheritance.js'
import type { ModelRequest } from '../wire/request.js'
import type { Rename } from '../wire/swap.js'

export interface CaptureOptions {
  /** What records call this process when it makes calls for a test that runs elsewhere. */
  processName: string
  /** In a child process, whose calls are those made in no scope. */
  childCaller?(): Caller
  inheritance?: Inheritance
  lastingFolder?: string
  /** Whether a command line or a thread's script is a part of the test runner, and not of the suite. */
  isInfrastructure?(command: string): boolean
  /** Hears of each refusal of a call that was made in no scope, and says whether to withhold even that. */
  withholds?(refusal: Error, caller: Caller): boolean
}

/** What the sources of one process share, and their way to its meter. */
export class Capture {
  readonly servers = new Servers(this)
  readonly board = new NoticeBoard(() => this.options.lastingFolder ?? this.host.meter.settings.lastingFolder)
  readonly children = new Children(this)
  readonly gateway = new Gateway(this)
  readonly guests: GuestMeters
  /** Admitted `fetch` calls that undici has not yet dispatched. */
  readonly undispatched = new Set<Carried>()
  /** Takes off the patches that were made along the way. */
  readonly undos: Undo[] = []
  hasStartedChildren = false

  constructor(
    readonly host: Host,
    readonly options: CaptureOptions,
    /** Notes that `part` is gone from Node or undici, so that the run does not pass for complete. */
    readonly lacks = (part: string) => reportMissingHook(host.meter, part),
  ) {
    this.guests = new GuestMeters(options.processName)
  }

  /** Other metered processes may send requests here, or serve ours. */
  get hasCompany(): boolean {
    return (
      this.hasStartedChildren ||
      this.options.childCaller !== undefined ||
      this.host.meter.settings.hasGlobalSetup === true
    )
  }

  /** Asks the meter whether a request may go that cannot be held back. */
  admit(request: ModelRequest, scope: Scope | undefined): Admission {
    const caller = this.prepare(request, scope)
    return this.passOn(admit(this.meterOf(caller), request, caller), scope, caller)
  }

  /** Calls `act` when it is the request's turn, which is mostly at once. Gives the function that gives up waiting. */
  admitInTurn(request: ModelRequest, scope: Scope | undefined, act: (admission: Admission) => void): () => void {
    const caller = this.prepare(request, scope)
    return admitInTurn(this.meterOf(caller), request, caller, (admission) => act(this.passOn(admission, scope, caller)))
  }

  /** The swaps that apply in a scope, for a transport that must act before it can ask. */
  renameIn(scope: Scope | undefined): Rename | undefined {
    return renameFor(this.attribute(scope))
  }

  attribute(scope: Scope | undefined): Attribution {
    const caller = this.callerIn(scope)
    return attribute(this.meterOf(caller), caller)
  }

  /** Whether no byte of a request to `host` may leave before the meter has seen all of it. */
  mustHold(host: string, scope: Scope | undefined, socketPath?: string): boolean {
    return this.attribute(scope).session.execution.isGuarded || this.servers.isMetered(host, socketPath)
  }

  callerIn(scope: Scope | undefined): Caller {
    const { childCaller } = this.options
    if (scope?.ticket) return this.guests.callerFor(scope.ticket, childCaller ? undefined : this.host.meter)
    return scope?.session ? scope : (childCaller?.() ?? {})
  }

  private prepare(request: ModelRequest, scope: Scope | undefined): Caller {
    const caller = this.callerIn(scope)
    request.toMeteredServer = this.servers.isMetered(request.host, request.socketPath)
    request.mayBeRelayed = scope?.servesStranger
    return caller
  }

  private passOn(admission: Admission, scope: Scope | undefined, caller: Caller): Admission {
    const isUnscoped = !scope?.session && !scope?.ticket
    if (admission.action === 'refuse' && isUnscoped && this.options.withholds?.(admission.error, caller)) {
      return { ...admission, ready: new Promise(() => {}) }
    }
    return admission
  }

  /** This process's meter, unless the caller's test runs elsewhere: only that test's meter knows what runs beside it. */
  private meterOf({ session }: Caller): Meter {
    const meter = session && meterOf(session.execution)
    return meter?.process === undefined ? this.host.meter : meter
  }
}
