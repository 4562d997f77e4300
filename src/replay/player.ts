import { sleep } from '../basics/clock.js'
import type { TimedOut } from '../journal/facts.js'
import { type Edit, spansOf } from '../secrets/edits.js'
import { anyWhole } from '../secrets/patterns.js'
import { Redactor } from '../secrets/redaction.js'
import type { LocalAnswer, ModelRequest } from '../wire/request.js'
import { AnswerOrder, startOf } from './answers/answer-order.js'
import { editBody, holdsNumberedMark, toAnswer } from './answers/recorded-answer.js'
import { type ExecutionMemory, parsedBody } from './execution-memory.js'
import { answerAsStored } from './old-formats.js'
import {
  type Exchange,
  isCutOff,
  isWorthPlaying,
  type RecordedBody,
  type RecordedExecution,
} from './recording-schema.js'
import { isSameJson } from './requests/blocks.js'
import { isDistinctive } from './requests/client-ids.js'
import { explainMiss } from './requests/explain-miss.js'
import { spellingsOf } from './requests/folders.js'
import { Matcher, type Renaming, type Sought } from './requests/matcher.js'
import { areBothLoopback, comparedHeaders, differingHeaders, routeOf, serverOf } from './requests/recorded-request.js'
import { type ComparableBody, RequestReader } from './requests/request-reader.js'

export interface RecordedAnswer extends LocalAnswer {
  /** The call was under way when its execution ran into this limit. */
  timedOut?: TimedOut
  /** Its error was the suite's own. */
  staged?: boolean
  /** No answer came, and the call ended so. */
  broke?: Exchange['broke']
  /** The caller must not have the answer before this. */
  due?: Promise<void>
  /** `due` takes the recorded time on the real clock, so that the caller's own timeout fires first, as it did live. */
  isInRealTime?: boolean
}

export interface Played {
  index: number
  answer: RecordedAnswer
}

/** What a player must ask about the run that it plays in. */
export interface RunChecks {
  /** Whether the execution still has the limit that it ran into when it was recorded. */
  stillApplies(timedOut: TimedOut): boolean
  /** Whether no other process has played this exchange for an identical request. */
  claim(index: number): boolean
}

/** How much later than in the recording a caller's own timeout may fire. */
const SLACK_MS = 1000

const NO_ANSWER: LocalAnswer = { status: 200, headers: {}, chunks: [], open: true }

/** Serves the recording of one execution, each exchange once. */
export class Player {
  /** How many exchanges `auto` could play. */
  readonly playable: number
  private readonly exchanges: Exchange[]
  private readonly matcher: Matcher
  private readonly order: AnswerOrder
  private readonly restoresSecrets: boolean
  /** The indexes of the exchanges that may yet answer, the preferred first, by route, server and suite. */
  private readonly queues = new Map<string, Set<number>>()
  /** This run's folders and ids by their recorded ones. An answer may repeat those of an earlier request. */
  private readonly renamed = new Map<string, string>()

  constructor(
    readonly recorded: RecordedExecution | undefined,
    private readonly memory: ExecutionMemory,
    private readonly auto = false,
  ) {
    this.exchanges = recorded?.exchanges ?? []
    this.playable = this.exchanges.filter((exchange) => isWorthPlaying(exchange, recorded)).length
    this.order = new AnswerOrder(this.exchanges)
    this.matcher = new Matcher(this.exchanges, memory.context)
    this.restoresSecrets = this.exchanges.some(({ response }) => response && holdsNumberedMark(response))
  }

  play(request: ModelRequest, checks: RunChecks, suite?: string): Played | undefined {
    const { context } = this.memory
    const { played } = this.memory.learnt
    if (this.exchanges.length === 0) return undefined
    const body = parsedBody(request)
    const sought = this.sought(request, body)
    const { route } = sought
    const queue = this.queueFor(route, serverOf(request.host), suite)
    for (const index of queue) {
      const exchange = this.exchanges[index] as Exchange
      // With a longer limit, the test would wait for an answer that never came.
      if (exchange.timed_out && isCutOff(exchange) && !checks.stillApplies(exchange.timed_out)) continue
      // Many requests are the recorded ones to the letter, which spares reading them.
      const isLiteral =
        isSameJson(exchange.request.body, body) &&
        differingHeaders(exchange, sought.headers, context.ignored).length === 0
      const renamings = isLiteral ? [] : this.matcher.match(index, sought)
      if (!renamings) continue
      queue.delete(index)
      if (played.has(index)) continue
      played.add(index)
      if (this.matcher.onRoute(route).length > 1 && !checks.claim(index)) continue
      this.learnNames(renamings)
      // Learns this request's secrets. A later live call, such as a judge's, may quote one without its name.
      if (this.auto && !isLiteral && !this.restoresSecrets)
        this.memory.withoutSecrets(body, sought.body, sought.redactor)
      return { index, answer: { ...this.answer(exchange, sought), ...this.timing(exchange, index) } }
    }
    return undefined
  }

  explainMiss(request: ModelRequest): string {
    const sought = this.sought(request, parsedBody(request))
    const shown = new RequestReader(this.memory.context).readRecorded(sought.blanked(), sought.body.folders)
    return explainMiss(sought, shown, this.exchanges, this.matcher, this.memory.context)
  }

  /** Reading a body, and above all searching it for secrets, waits until it is needed. */
  private sought(request: ModelRequest, parsed: unknown): Required<Sought> {
    const { context, reader, learnt } = this.memory
    const redactor = new Redactor(context.redact, request, learnt.seen)
    const route = routeOf(request)
    let body: ComparableBody | undefined
    let blanked: unknown
    return {
      route: this.matcher.onRoute(route).length > 0 ? route : redactor.name(route),
      headers: comparedHeaders(request, redactor),
      redactor,
      get body() {
        body ??= reader.readSent(parsed, redactor)
        return body
      },
      blanked() {
        blanked ??= redactor.value(parsed)
        return blanked
      },
    }
  }

  private queueFor(route: string, server: string, suite: string | undefined): Set<number> {
    const key = `${route} ${server} ${suite}`
    const queue = this.queues.get(key) ?? new Set(this.inOrderOfPreference(this.matcher.onRoute(route), server, suite))
    this.queues.set(key, queue)
    return queue
  }

  /** Two servers may have a model of the same name. In CI, though, the same server often has another address. */
  private inOrderOfPreference(indexes: readonly number[], server: string, suite: string | undefined): number[] {
    const isKnown = this.exchanges.some((exchange) => exchange.server === server)
    const mayAnswer = (exchange: Exchange) => {
      if (!this.auto) return true
      if (!isWorthPlaying(exchange, this.recorded)) return false
      return (
        [undefined, server].includes(exchange.server) || (!isKnown && areBothLoopback(exchange.server ?? '', server))
      )
    }
    const rank = (index: number) => {
      const exchange = this.exchanges[index] as Exchange
      return (exchange.server === server ? 0 : 2) + (exchange.suite === suite ? 0 : 1)
    }
    return indexes.filter((index) => mayAnswer(this.exchanges[index] as Exchange)).sort((a, b) => rank(a) - rank(b))
  }

  private learnNames(renamings: readonly Renaming[]): void {
    for (const [before, now, kind] of renamings) {
      const isKnown = this.renamed.has(before) && (now === before || this.renamed.get(before) === now)
      if (isKnown || (kind === 'id' && !isDistinctive(before))) continue
      const spellings = spellingsOf(now)
      // Reversed, so that where two spellings of the old name are the same text, the first one wins.
      for (const [at, spelling] of [...spellingsOf(before).entries()].reverse()) {
        this.renamed.set(spelling, spellings[at] ?? now)
      }
      // The old name may have had nothing to encode, and then only its scheme shows a URL.
      if (kind !== 'id') this.renamed.set(`file://${spellingsOf(before).at(-1)}`, `file://${spellings.at(-1)}`)
    }
  }

  private answer(exchange: Exchange, sought: Required<Sought>): RecordedAnswer {
    const { response, first_byte_ms, first_token_ms, duration_ms } = exchange
    // Secrets are numbered as the redactor meets them, which depends on every request so far.
    if (this.restoresSecrets) sought.blanked()
    const type = response?.headers['content-type'] ?? ''
    const answer = response ? toAnswer(response, this.forThisRun(response, type, sought.redactor)) : NO_ANSWER
    const started_at = startOf(exchange)
    // A timeout that an outage caused says nothing of the test, so `auto` does not repeat it.
    const timedOut = this.auto && exchange.timed_out?.missing ? undefined : exchange.timed_out
    return {
      ...answer,
      staged: response?.staged,
      times: duration_ms === undefined ? undefined : { started_at, first_byte_ms, first_token_ms, duration_ms },
      timedOut,
    }
  }

  private timing({ broke, outlived, timed_out, duration_ms = 0 }: Exchange, index: number): Partial<RecordedAnswer> {
    const turn = this.order.turnOf(index)
    if (broke || outlived) return { broke, due: sleep(duration_ms + (broke ? SLACK_MS : 0)), isInRealTime: true }
    return { due: timed_out ? undefined : turn }
  }

  private forThisRun(recorded: RecordedBody, type: string, redactor: Redactor): RecordedBody {
    let body = answerAsStored(recorded)
    const changed = [...this.renamed].filter(([before, now]) => before !== now)
    if (changed.length > 0) body = editBody(body, type, (text) => this.renamingsIn(text, changed))
    return this.restoresSecrets ? editBody(body, type, (text) => redactor.editsToRestore(text)) : body
  }

  private renamingsIn(text: string, changed: readonly [before: string, now: string][]): Edit[] {
    if (!changed.some(([before]) => text.includes(before))) return []
    return spansOf(new RegExp(anyWhole(this.renamed.keys()), 'g'), text).flatMap((span) => {
      const before = text.slice(span.start, span.end)
      const now = this.renamed.get(before) ?? before
      return now === before ? [] : { ...span, text: now }
    })
  }
}
