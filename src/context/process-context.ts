import { type Attribution, attribute, type Caller } from '../meter/attribution.js'
import { type Meter, meterOf } from '../meter/meter.js'
import type { Host, Scope } from './host.js'
import { NoticeBoard } from './notice-board.js'
import { GuestMeters } from './tickets.js'

export interface ContextOptions {
  /** What records call this process when it makes calls for a test that runs elsewhere. */
  processName: string
  /** Set in a child process. Gives the owner of a call that is made in no scope. */
  childCaller?(): Caller
  lastingFolder?: string
}

/** What one process knows of whose work its code is doing, and of the run's other processes. */
export class ProcessContext<Options extends ContextOptions = ContextOptions> {
  readonly board = new NoticeBoard(() => this.lastingFolder)
  readonly guests: GuestMeters
  hasStartedChildren = false

  constructor(
    readonly host: Host,
    readonly options: Options,
  ) {
    this.guests = new GuestMeters(options.processName)
  }

  get lastingFolder(): string | undefined {
    return this.options.lastingFolder ?? this.host.meter.settings.lastingFolder
  }

  /** Other metered processes may send requests here, or serve ours. */
  get hasCompany(): boolean {
    return (
      this.hasStartedChildren ||
      this.options.childCaller !== undefined ||
      this.host.meter.settings.hasGlobalSetup === true
    )
  }

  attribute(scope: Scope | undefined): Attribution {
    const caller = this.callerIn(scope)
    return attribute(this.meterFor(caller), caller)
  }

  callerIn(scope: Scope | undefined): Caller {
    const { childCaller } = this.options
    if (scope?.ticket) return this.guests.callerFor(scope.ticket, childCaller ? undefined : this.host.meter)
    return scope?.session ? scope : (childCaller?.() ?? {})
  }

  /** This process's meter, unless the caller's test runs elsewhere: only that test's meter knows what runs beside it. */
  protected meterFor({ session }: Caller): Meter {
    const meter = session && meterOf(session.execution)
    return meter?.process === undefined ? this.host.meter : meter
  }
}
