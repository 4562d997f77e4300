import { isObject, type Json, tryParse } from '../basics/json.js'
import { LIMITS } from '../basics/limits.js'
import { promptSize, tokenSum, unknownTokens } from '../domain/tokens.js'
import { AmazonFrames, unwrapEvent } from './amazon-frames.js'
import { chargeFields, fees, uncounted } from './charges.js'
import { hasContent } from './content.js'
import { EventScanner, type Framer, type Sink } from './event-scanner.js'
import type { Answer, Format, Header } from './format.js'
import { costInBody, costInHeaders, isGatewayCacheHit, namesCost } from './reported-cost.js'
import { blameIn, type Fault } from './vendor-fault.js'

/** After these, 0 output tokens cannot be true. Gemini's `STOP` is left out, since it does not count its end token. */
const ENDED_BY_MODEL = /^(stop|end_turn|tool_calls|tool_use|completed)$/

/** The finish reasons with which DeepSeek and Zhipu end an answer for trouble of their own. */
const ENDED_BY_VENDOR = /^(insufficient_system_resource|network_error)$/

const IN_ANSWER = 'an error in the answer'

/** Bounds the parsing of a stream whose content we do not recognise. */
const MOST_EVENTS_BEFORE_CONTENT = 500

/** Reads the usage out of a response body, whatever its framing. It never throws. */
export class AnswerReader implements Sink {
  readonly answer: Answer = { usage: [] }
  streamed = false
  tooLarge = false
  /** A stream has shown its first text, reasoning or tool call. */
  hasContent = false
  /** The vendor reported trouble of its own, or of the account's, inside a successful response. */
  fault: Fault | undefined
  /** A successful response held an error, whether the vendor's or the request's. */
  endedInError = false
  private readonly read: (payload: Json) => void
  private framer: Framer | undefined
  private costInBody: number | undefined
  private namesCost = false
  private eventsWithoutContent = 0
  private hasPayload = false

  constructor(
    private readonly format: Format,
    private readonly header: Header,
  ) {
    this.read = format.reader(this.answer, header)
  }

  get awaitsContent(): boolean {
    return this.streamed && !this.hasContent && this.eventsWithoutContent < MOST_EVENTS_BEFORE_CONTENT
  }

  /** Whether a body that ended without an error is cut short, as when a proxy lost the vendor after the status. */
  get lacksItsEnd(): boolean {
    const { recognised, final, modelFinished, queued } = this.answer
    if (final || modelFinished || queued || this.endedInError || this.tooLarge) return false
    if (this.streamed) return recognised === true
    return !this.hasPayload && this.header('content-type')?.includes('application/json') === true
  }

  write(chunk: Uint8Array): void {
    const bytes = Buffer.from(chunk.buffer, chunk.byteOffset, chunk.byteLength)
    this.framer ??= this.chooseFramer(bytes)
    this.framer?.write(bytes)
  }

  end(): void {
    this.framer?.end()
    if (this.answer.usage.length > 0 || this.answer.queued) return
    // Images and speech often come with a cost and no tokens.
    const cost = this.reportedCost()
    if (cost) this.answer.usage = [{ tokens: unknownTokens(), reported_cost_usd: cost }]
  }

  payload(json: string): void {
    if (json === '[DONE]') this.answer.final = true
    else if (json !== '') this.value(tryParse(json) ?? (this.format.holdsManyAnswers ? {} : undefined))
  }

  /** Gemini streams without `alt=sse` are one JSON list. */
  value(value: unknown): void {
    this.hasPayload ||= Boolean(value)
    for (const payload of Array.isArray(value) ? value : [value]) {
      if (!isObject(payload)) continue
      const blame = blameIn(payload)
      if (blame) this.endedInError = true
      if (blame && blame !== 'request') this.fault = { blame, name: IN_ANSWER }
      if (this.awaitsContent) this.hasContent = hasContent(unwrapEvent(payload))
      if (!this.hasContent) this.eventsWithoutContent++
      this.costInBody = costInBody(payload) ?? this.costInBody
      this.namesCost ||= namesCost(payload)
      const earlier = this.answer.usage
      this.read(payload)
      if (ENDED_BY_VENDOR.test(this.answer.finishReason ?? '')) this.fault ??= { blame: 'vendor', name: IN_ANSWER }
      // A model that ran used tokens. Servers that do not count them send zeros.
      const allZero = this.answer.usage.every(({ tokens }) => tokenSum(tokens) === 0)
      if (allZero && !this.answer.idle) this.answer.usage = earlier
      this.annotate()
    }
  }

  oversized(): void {
    this.tooLarge = true
  }

  /** Adds what holds for every format. */
  private annotate(): void {
    const { usage, idle, finishReason = '' } = this.answer
    const [first] = usage
    if (!first) return
    const cost = this.reportedCost()
    if (cost !== undefined) first.reported_cost_usd = cost
    // Gemini may serve a call on another tier than it asked for, and say so only here.
    first.service_tier = this.header('x-gemini-service-tier') ?? first.service_tier
    if (isGatewayCacheHit(this.header)) {
      for (const part of usage) part.may_be_unbilled = 'a gateway answered from its own cache'
    }
    const { tokens, reasoning_tokens = 0 } = first
    const unknownUnit = fees({
      'a cost that the answer gives in an unknown unit': this.namesCost && cost === undefined,
    })
    const doubts = uncounted({
      'a prompt that was reported as 0 tokens': !idle && tokens.input === 0 && promptSize(tokens) === 0,
      'an answer that was reported as 0 tokens':
        ENDED_BY_MODEL.test(finishReason) && usage.every((part) => part.tokens.output === 0),
      // A gateway's count of reasoning can be its own estimate, so the cost that it reports settles the matter.
      'reasoning tokens beyond the output':
        cost === undefined && tokens.output !== null && reasoning_tokens > tokens.output,
    })
    Object.assign(first, chargeFields([...unknownUnit, ...doubts, ...(this.answer.charges?.values() ?? [])], first))
  }

  private reportedCost(): number | undefined {
    return costInHeaders(this.header, this.streamed) ?? this.costInBody
  }

  /** SDKs ignore the content type, and so do some servers. The first byte tells JSON from server-sent events. */
  private chooseFramer(bytes: Buffer): Framer | undefined {
    const type = this.header('content-type') ?? ''
    const { marks } = this.format
    if (type.includes('amazon.eventstream')) return this.stream(new AmazonFrames(marks, this))
    const first = bytes.find((byte) => byte > 0x20 && byte < 0x80)
    if (first === undefined) return undefined
    if (first !== 0x7b && first !== 0x5b) return this.stream(new EventScanner('\n\n', marks, this))
    if (/ndjson|jsonl|stream/.test(type) && first === 0x7b) return this.stream(new EventScanner('\n', marks, this))
    return new WholeBody(this, (body) => {
      const value = tryParse(new TextDecoder().decode(body))
      if (value !== undefined) return this.value(value)
      const lines = new EventScanner('\n', marks, this)
      lines.write(body)
      lines.end()
    })
  }

  private stream(framer: Framer): Framer {
    this.streamed = true
    return framer
  }
}

/** Gathers a body that can only be read whole. */
export class WholeBody implements Framer {
  private chunks: Buffer[] = []
  private size = 0

  constructor(
    private readonly sink: Pick<Sink, 'oversized'>,
    private readonly use: (body: Buffer) => void,
  ) {}

  write(chunk: Uint8Array): void {
    this.size += chunk.length
    // The caller may reuse or detach its chunk.
    if (this.size <= LIMITS.payloadBytes) this.chunks.push(Buffer.from(chunk))
    else this.chunks = []
  }

  end(): void {
    const chunks = this.chunks.splice(0)
    if (this.size > LIMITS.payloadBytes) this.sink.oversized()
    else this.use(Buffer.concat(chunks))
  }
}
