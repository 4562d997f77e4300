import type { ChildProcess } from 'node:child_process'
import { sleep } from '../basics/clock.js'
import { count, isObject, type Json, object, text } from '../basics/json.js'
import { override } from '../basics/patch.js'
import { COUNTERS, promptSize, tokenSum } from '../domain/tokens.js'
import { newEntry } from '../meter/entry.js'
import type { Entry, Execution, Session } from '../meter/execution.js'
import { anthropicUsage } from '../wire/formats/anthropic.js'
import { faultOf } from '../wire/vendor-fault.js'
import { ClaudeSpeakers, type Query, tap, toolUseAnsweredBy } from './claude-messages.js'
import { type ReportedCall, remainder, totalsContaining, usedBetween, withRemainder } from './claude-totals.js'
import { Tracker } from './tracker.js'

const WAIT_FOR_TOTALS_MS = 400

interface SeenCall {
  entry: Entry
  facts: ReportedCall
}

/** The last totals of each conversation, for an SDK that cannot be asked what a resumed one starts from. */
const lastTotals = new WeakMap<Execution, Map<string | undefined, Json>>()

/**
 * Follows a Claude query whose calls pass no meter. Its messages show most calls, with placeholders for their
 * output. Each result's `modelUsage` has the true totals, and the calls are made to add up to those.
 */
export class ClaudeTracker extends Tracker {
  private readonly calls = new Map<string, SeenCall>()
  private unsettled: SeenCall[] = []
  private readonly latest = new Map<Session, SeenCall>()
  private readonly speakers = new ClaudeSpeakers(() => this.subAgents)
  private baseline: Json | undefined
  private started: Promise<Json | undefined> | undefined
  private conversation: string | undefined
  private model: string | null = null
  private closing: Promise<void> | undefined
  /** The model asked for a tool, and has not given its answer yet. */
  private working = false
  private readonly next: () => Promise<IteratorResult<unknown>>

  constructor(
    private readonly query: Query,
    session: Session,
    private readonly runtime: ChildProcess | undefined,
  ) {
    super('claude-agent-sdk', session)
    this.next = tap(
      query,
      () => this.pull(),
      () => this.finish(),
    )
    if (!query.close) return
    override(query, 'close', (close, args) => {
      this.giveUp()
      return close(args)
    })
  }

  override follow(session: Session): void {
    super.follow(session)
    if (this.started || this.closing) return
    // A resumed conversation starts from its saved totals. Asked now, the runtime answers before its first call ends.
    this.started = this.askTotals()
    this.expect(session, null)
  }

  protected abort(): void {
    this.closing ??= (async () => {
      this.query.interrupt({ cancelQueued: true })?.catch(() => {})
      // A query that is refused at its start has no totals. Waiting for them would let it make its first call.
      if (this.started) await this.finish(this.readToResult())
      this.query.close?.()
      // Closing alone leaves the runtime two seconds, in which it goes on calling its model.
      this.runtime?.kill('SIGTERM')
    })()
  }

  /** The next call may have left before the interrupt arrived. Only the messages that nobody has read yet say so. */
  private async readToResult(): Promise<void> {
    while (this.working) {
      const step = await this.next().catch(() => undefined)
      if (!step || step.done) return
      await this.read(object(step.value))
    }
  }

  private async pull(): Promise<IteratorResult<unknown>> {
    const step = await this.nextStep()
    if (step && !step.done) {
      await this.read(object(step.value))
      return step
    }
    await this.closing
    this.giveUp()
    if (!this.closing) return step as IteratorResult<unknown>
    await (this.query as Partial<AsyncIterator<unknown>>).return?.()
    return this.refuse()
  }

  /** Gives nothing once we are closing the query, so that its reader gets our refusal and not the SDK's error. */
  private async nextStep(): Promise<IteratorResult<unknown> | undefined> {
    if (this.closing) return undefined
    try {
      return await this.next()
    } catch (error) {
      this.giveUp()
      if (this.closing) return undefined
      throw error
    }
  }

  private async read(message: Json): Promise<void> {
    if (message.type === 'result') this.baseline ??= await this.startingTotals()
    const conversation = text(message.session_id) ?? this.conversation
    // `/clear` starts a new conversation, with totals of its own.
    if (this.baseline && conversation !== this.conversation) this.baseline = {}
    this.conversation = conversation

    const owner = () => this.speakers.of(message)
    if (message.type === 'assistant') this.readAssistant(object(message.message), owner())
    else if (message.type === 'stream_event') this.readStreamEvent(object(message.event), owner())
    else if (message.type === 'user' && !message.isReplay) this.readToolResult(message, owner())
    else if (message.subtype === 'init') this.model = text(message.model) ?? null
    else if (message.type === 'result') this.readResult(message)
  }

  private readResult(result: Json): void {
    const status = count(result.api_error_status) ?? 0
    const fault = result.is_error === true && status > 0 ? faultOf(status, text(result.result)) : undefined
    this.execution.faults.reportedByAgent(this.session, fault)
    this.working = false
    // An interrupt drops the calls in flight, and the totals lack them. While tools run, those are sub-agents' calls.
    if (result.terminal_reason === 'aborted_tools') this.stopExpecting(this.session)
    if (String(result.terminal_reason).startsWith('aborted')) this.giveUpExpected()
    this.stopExpecting()
    this.settle(object(result.modelUsage))
  }

  private readAssistant(message: Json, session: Session): void {
    this.note(session, text(message.id), text(message.model), object(message.usage), Boolean(message.stop_reason))
    const asksForTools = this.speakers.noteTools(message, session)
    if (session === this.session) this.working = asksForTools
    // A further call will follow the tools. An abort takes time, so the budget is checked now and not then.
    if (asksForTools) this.admitNextCall()
  }

  private readStreamEvent(event: Json, session: Session): void {
    const message = object(event.message)
    const call = this.latest.get(session)?.facts
    if (event.type === 'message_start')
      this.note(session, text(message.id), text(message.model), object(message.usage), false)
    else if (event.type === 'message_delta' && call)
      this.note(session, call.id, call.model ?? undefined, object(event.usage), true)
  }

  private readToolResult(message: Json, session: Session): void {
    const last = this.speakers.lastCallIn(message)
    if (last) {
      const latest = this.latest.get(last.session)?.facts
      const [usage] = anthropicUsage(last.usage, undefined)
      const seen = latest && usage && promptSize(latest.tokens) === promptSize(usage.tokens)
      const model = last.model ?? latest?.model ?? undefined
      this.note(last.session, seen ? latest.id : last.toolUse, model, last.usage, true)
    }
    if (!toolUseAnsweredBy(message)) return
    this.expect(session, this.latest.get(session)?.facts.model ?? this.model)
    this.admitNextCall()
  }

  /** One call comes as several messages with one id, whose counts only rise. */
  private note(session: Session, id: string | undefined, model: string | undefined, usage: Json, exact: boolean): void {
    const [reported] = anthropicUsage({ ...usage, iterations: undefined }, model)
    if (!reported || tokenSum(reported.tokens) === 0) return
    const known = id === undefined ? undefined : this.calls.get(id)
    const call = known ?? {
      entry: newEntry(session),
      facts: { model: model ?? null, requested_model: null, id, tokens: reported.tokens, usage_gap: 'no_answer' },
    }
    const tokens = { ...call.facts.tokens }
    for (const name of COUNTERS)
      if ((reported.tokens[name] ?? -1) > (tokens[name] ?? -1)) tokens[name] = reported.tokens[name]
    const given = Object.fromEntries(Object.entries(reported).filter(([, value]) => value !== undefined))
    call.facts = { ...call.facts, ...given, tokens, usage_gap: exact ? undefined : call.facts.usage_gap }
    if (!known) this.unsettled.push(call)
    if (id !== undefined) this.calls.set(id, call)
    this.latest.set(session, call)
    this.book(call.entry, call.facts)
  }

  /** Makes the calls since the last totals add up to the new ones. */
  private settle(modelUsage: Json): void {
    const totals = usedBetween(this.baseline ?? {}, modelUsage)
    const calls = this.unsettled.splice(0).map((call) => ({ ...call, total: totalsContaining(call.facts, totals) }))
    for (const total of totals) {
      const own = calls.filter((call) => call.total === total)
      const ownFacts = own.map(({ facts }) => facts)
      const rest = remainder(total, ownFacts)
      if (rest) this.distribute(rest, own)
    }
    for (const { entry, facts } of calls)
      this.book(entry, facts.usage_gap ? { ...facts, usage_gap: 'abandoned' } : facts)
    if (totals.length === 0) return
    this.baseline = modelUsage
    const byConversation = lastTotals.get(this.execution) ?? new Map()
    byConversation.set(this.conversation, modelUsage)
    lastTotals.set(this.execution, byConversation)
  }

  private distribute(rest: ReportedCall, calls: SeenCall[]): void {
    const provisional = calls.filter(({ facts }) => facts.usage_gap)
    const unseenCalls = promptSize(rest.tokens) > 0 || calls.length === 0
    const shared = provisional.length + Number(unseenCalls) > 1 || undefined
    for (const call of provisional) call.facts = { ...call.facts, usage_gap: undefined, output_shared: shared }
    const last =
      provisional.findLast(({ entry }) => entry.session === this.session) ?? provisional.at(-1) ?? calls.at(-1)
    if (last && !unseenCalls) {
      last.facts = withRemainder(last.facts, rest)
      return
    }
    // Calls that no message showed, such as compaction. If only one sub-agent used the model, they are its own.
    const [only, ...others] = new Set(calls.map(({ entry }) => entry.session))
    const facts = { ...rest, model: last?.facts.model ?? rest.model, combined: true, output_shared: shared }
    this.book(newEntry(only && others.length === 0 ? only : this.session), facts)
  }

  /** When the reader stops before a result, the runtime can still say what was used. */
  private async finish(reading?: Promise<void>): Promise<void> {
    const timeUp = sleep(WAIT_FOR_TOTALS_MS)
    const asked = this.unsettled.length > 0 ? this.askTotals() : undefined
    await Promise.race([reading, timeUp])
    const totals = await Promise.race([asked, timeUp])
    if (totals && this.unsettled.length > 0) {
      this.baseline ??= await this.startingTotals()
      this.settle(totals)
    }
    this.giveUp()
  }

  private giveUp(): void {
    this.settle({})
    // A runtime that is left in the middle of its work makes further calls, which nobody sees.
    if (this.working) this.expect(this.session, this.model)
    this.release()
  }

  private async startingTotals(): Promise<Json> {
    const asked = await Promise.race([this.started, sleep(WAIT_FOR_TOTALS_MS)])
    return asked ?? lastTotals.get(this.execution)?.get(this.conversation) ?? {}
  }

  private async askTotals(): Promise<Json | undefined> {
    const answer = await this.query
      .usage_EXPERIMENTAL_MAY_CHANGE_DO_NOT_RELY_ON_THIS_API_YET?.({ skipBehaviors: true })
      .catch(() => {})
    const totals = object(object(answer).session).model_usage
    return isObject(totals) ? totals : undefined
  }
}
