import { sleep } from '../basics/clock.js'
import type { RawRecord } from '../domain/raw.js'
import { unknownTokens } from '../domain/tokens.js'
import { newEntry } from '../meter/entry.js'
import type { Entry, Execution, Session, Stop } from '../meter/execution.js'
import { refusalOf } from '../meter/guards.js'
import { SubAgents } from './sub-agents.js'

const REFUSAL_DELAY_MS = 100

/** What following any agent SDK takes: child sessions, calls whose usage is still to come, and the budgets. */
export abstract class Tracker {
  protected subAgents: SubAgents
  private readonly expected = new Map<Session, Entry>()
  private releaseDeadline: (() => void) | undefined

  constructor(
    protected readonly api: string,
    protected session: Session,
  ) {
    this.subAgents = new SubAgents(session)
  }

  /** The gateway meters the agent's calls, so this need neither guard them nor book those that it expects. */
  protected get isMetered(): boolean {
    return false
  }

  /** Stops the agent's process from spending more. */
  protected abstract abort(): void

  protected get execution(): Execution {
    return this.session.execution
  }

  /** Books what comes from now on to `session`. An agent that may not run is aborted. */
  follow(session: Session): void {
    if (session !== this.session) this.subAgents = new SubAgents(session)
    this.session = session
    if (!this.isMetered) this.guard()
  }

  /** The agent's calls pass no meter, so replay, the budgets and `max_seconds` are applied here. */
  protected guard(): void {
    const { execution } = this
    const { mode } = execution.books.settings
    const cannotReplay = `${this.api} calls its model past the meter, and cannot be replayed. Point it at the gateway with usage.env() or usage.gateway()`
    if (mode === 'replay') execution.halt({ classification: 'failed', message: cannotReplay })
    if (mode === 'record' || mode === 'auto') execution.books.warn('not_recorded', `${cannotReplay}.`)
    this.release()
    if (!this.admitNextCall()) this.releaseDeadline = execution.deadline?.covers(() => this.abort())
  }

  /** Throws the refusal late, since a loop that swallows it starts a process each time. After its test, it never settles. */
  protected async refuse(): Promise<never> {
    await sleep(REFUSAL_DELAY_MS)
    if (this.execution.outcome) await new Promise(() => {})
    throw this.execution.stop?.error
  }

  protected release(): void {
    this.releaseDeadline?.()
  }

  protected refusal(): Stop | undefined {
    return this.isMetered ? undefined : refusalOf({ session: this.session, rivals: [] }, { billed: true })
  }

  /** The agent is about to call its model. It cannot be refused from here, only aborted. */
  protected admitNextCall(): Stop | undefined {
    const stop = this.refusal()
    if (stop) this.abort()
    return stop
  }

  protected book(entry: Entry, record: Omit<RawRecord, 'origin' | 'api'>): void {
    this.stopExpecting(entry.session)
    if (!entry.notes.replaced) entry.write([{ ...record, origin: 'live', api: this.api }])
    if (!this.execution.stop) return
    this.execution.windDown()
    this.abort()
  }

  /** Notes a call that may be under way, so that it shows as unknown if its usage never comes. */
  protected expect(session: Session, model: string | null): void {
    if (this.isMetered || this.expected.has(session)) return
    const entry = newEntry(session, { placeholder: true })
    this.expected.set(session, entry)
    entry.write([
      { model, requested_model: model, tokens: unknownTokens(), origin: 'live', api: this.api, usage_gap: 'no_answer' },
    ])
  }

  /** The calls that are expected stay unknown, whatever comes later. */
  protected giveUpExpected(): void {
    this.expected.clear()
  }

  protected stopExpecting(only?: Session): void {
    for (const session of only ? [only] : [...this.expected.keys()]) {
      this.expected.get(session)?.write([])
      this.expected.delete(session)
    }
  }
}
