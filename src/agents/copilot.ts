import { count, type Json, object, positive, text } from '../basics/json.js'
import { override } from '../basics/patch.js'
import { lacksUsage } from '../domain/tokens.js'
import { newEntry } from '../meter/entry.js'
import type { Execution, Session } from '../meter/execution.js'
import { splitPrompt } from '../wire/format.js'
import { type Fault, faultOf } from '../wire/vendor-fault.js'
import { Tracker } from './tracker.js'

interface CopilotSession {
  on(type: string, handler: (event: unknown) => void): unknown
  send?(...args: unknown[]): Promise<unknown>
  sendAndWait?(...args: unknown[]): Promise<unknown>
  abort?(): Promise<void>
}

export function isCopilotSession(value: object): value is CopilotSession {
  const session = value as CopilotSession | null
  return typeof session?.on === 'function' && typeof session.sendAndWait === 'function'
}

/** Follows a session of `@github/copilot-sdk`, which reports each model call as an event. */
export class CopilotTracker extends Tracker {
  private readonly seen = new Set<string>()
  private wentPastMeter = false
  private model: string | null = null

  constructor(
    private readonly agent: CopilotSession,
    session: Session,
    private readonly mayBeMetered: (execution: Execution) => boolean,
  ) {
    super('copilot-sdk', session)
    const on = (type: string, handle: (data: Json, owner: () => Session, event: Json) => void) =>
      agent.on(type, (value) => {
        const event = object(value)
        const data = object(event.data)
        handle(data, () => this.subAgents.sessionOf(text(event.agentId ?? data.parentToolCallId)), event)
      })

    on('subagent.started', (data, _owner, event) => {
      this.subAgents.sessionOf(
        text(event.agentId ?? data.toolCallId),
        text(data.agentName),
        this.subAgents.sessionOf(text(data.parentId)),
      )
    })
    on('assistant.turn_start', (data, owner) => {
      // It is booked as unknown first, since an abort may come too late to stop it.
      this.expect(owner(), text(data.model) ?? this.model)
      this.admitNextCall()
    })
    on('assistant.usage', (data, owner, event) => this.bookUsage(data, owner(), text(event.id)))
    on('model.call_failure', (data, owner) => {
      const status = count(data.statusCode)
      const fault: Fault | undefined = status === null ? { blame: 'vendor', name: 'network error' } : faultOf(status)
      this.execution.faults.reportedByAgent(this.session, fault)
      if (status !== null) this.stopExpecting(owner())
    })
    on('abort', () => this.giveUpExpected())
    if (!agent.send) return
    override(agent, 'send', (send, args) => (this.refusal() ? this.refuse() : send(args)))
  }

  /** We cannot see the session's base URL. It counts as the gateway's, if one is in use, until a call shows otherwise. */
  protected override get isMetered(): boolean {
    return !this.wentPastMeter && this.mayBeMetered(this.execution)
  }

  protected abort(): void {
    this.agent.abort?.()?.catch(() => {})
  }

  private bookUsage(data: Json, session: Session, eventId: string | undefined): void {
    if (eventId && this.seen.has(eventId)) return
    if (eventId) this.seen.add(eventId)
    const tokens = splitPrompt(
      count(data.inputTokens),
      count(data.outputTokens),
      count(data.cacheWriteTokens),
      count(data.cacheReadTokens),
    )
    // `cost` is the model's premium-request multiplier. It is on every call, but only a user's prompt is charged.
    const charged = typeof data.cost === 'number' && data.cost >= 0 && (data.initiator ?? 'user') === 'user'
    this.model = text(data.model) ?? this.model
    const premium_requests = charged ? (data.cost as number) : undefined
    const metered = this.execution.entryWithId(text(data.apiCallId) ?? '')
    if (metered && metered.records[0]?.api !== this.api) {
      this.stopExpecting(session)
      metered.moveTo(session, premium_requests)
      return
    }
    if (this.isMetered) {
      this.wentPastMeter = true
      this.guard()
    }
    this.execution.faults.reportedByAgent(this.session, undefined)
    this.book(newEntry(session), {
      model: this.model,
      requested_model: null,
      tokens,
      id: text(data.apiCallId),
      counts_complete: true,
      usage_gap: lacksUsage(tokens) ? 'unreported' : undefined,
      reasoning_tokens: positive(data.reasoningTokens),
      premium_requests,
    })
    // This is the earliest sign of a further call. An abort takes time, so the budget is checked now.
    if (data.finishReason === 'tool_calls' || session !== this.session) this.admitNextCall()
  }
}
