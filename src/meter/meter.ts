import type { Settings } from '../domain/options.js'
import type { Rejection } from '../domain/schema.js'
import type { CallEnding } from '../wire/ending.js'
import type { Answer } from '../wire/format.js'
import { type BookParts, Books } from './books.js'
import { Execution, type ExecutionPlan, type Session } from './execution.js'
import type { Profiler } from './profiler.js'
import { SharedState } from './shared-state.js'

export const OUTSIDE_TESTS: ExecutionPlan = { position: { side: null, repetition: 1, attempt: 1 }, budgets: {} }

export interface MeterParts extends BookParts {
  /** Why calls outside tests may not be made. */
  outsideRefusal?: string
  /** Opens the executions of the running tests that have done without one so far. */
  openRunning?(): void
}

/** What others can ask of a call whose counts are still to come. */
export interface OpenCall {
  readonly endsSoon: boolean
  chargeIfUnattended(): void
  chargeIfStalled(): void
  adopt(id: string, answer: Answer): void
  end(ending: CallEnding): void
}

/** The books of one test file, with the executions and calls that are under way. It knows no transport and no Vitest. */
export class Meter extends Books {
  /** Takes the calls made at import time and in `beforeAll` and `afterAll`. */
  readonly outside: Execution
  readonly shared = new SharedState(this)
  /** Calls whose answers have begun, and have not ended. */
  readonly answering = new Set<OpenCall>()
  /** Calls whose usage a later request may fetch, by the id of their answer. */
  readonly awaitingPoll = new Map<string, OpenCall>()
  /** Each hears of every attempt that a vendor turns down, in whichever process. */
  readonly rejectionListeners = new Set<(session: Session, rejection: Rejection) => void>()
  profiler: Profiler | undefined
  private readonly opened = new Set<Execution>()
  private readonly openRunning: MeterParts['openRunning']

  constructor(settings: Settings, parts: MeterParts = {}) {
    super(settings, parts)
    this.outside = new Execution(this, { ...OUTSIDE_TESTS, misconfigured: parts.outsideRefusal })
    this.openRunning = parts.openRunning
  }

  /** The executions of tests that are under way, here or in the process that runs the file. */
  get running(): Set<Execution> {
    this.shared.catchUp()
    this.openRunning?.()
    return this.opened
  }

  /** Whether a test needs its execution from the start, and not only from its first call. */
  get followsEveryTest(): boolean {
    return this.isGuarded || this.shared.hasGuests || this.settings.side !== undefined
  }

  /** Starts an execution of a test. */
  open(plan: ExecutionPlan): Execution {
    const execution = new Execution(this, plan, this.onEnd)
    this.opened.add(execution)
    if (this.shared.hasGuests) this.shared.share(execution)
    return execution
  }

  private readonly onEnd = (execution: Execution): void => {
    this.opened.delete(execution)
    if (execution.root.knownAs !== undefined) this.profiler?.answers.ended(execution)
  }

  announceRejection(session: Session, rejection: Rejection): void {
    if (!session.isJudging) session.execution.rejections.push(rejection)
    for (const listener of this.rejectionListeners) listener(session, rejection)
  }

  /** Lets go of its files. A call that comes later opens them again. */
  close(): void {
    this.profiler?.close()
    this.journal.close()
    this.cap?.close()
    this.pace?.close()
  }
}

/** An execution is made by a meter, and knows only its books. */
export const meterOf = ({ books }: Execution): Meter => books as Meter
