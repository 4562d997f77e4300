import { after, wallTime } from '../basics/clock.js'
import { LIMITS } from '../basics/limits.js'
import { REDACTED } from '../secrets/marks.js'
import type { Redactor } from '../secrets/redaction.js'
import type { AnswerReader } from '../wire/answer-reader.js'
import type { CallEnding } from '../wire/ending.js'
import type { Header } from '../wire/format.js'
import { COST_HEADER } from '../wire/reported-cost.js'
import type { ModelRequest } from '../wire/request.js'
import { shapeOf } from '../wire/request-shape.js'
import { blankedAnswer, withoutLost, withPromptTokensBlanked } from './answers/blanked-answer.js'
import { type ExecutionMemory, parsedBody } from './execution-memory.js'
import { checkSize } from './recording-file.js'
import type { Exchange, RecordedResponse } from './recording-schema.js'
import { portablePath } from './requests/portable-path.js'
import { comparedHeaders, serverOf } from './requests/recorded-request.js'
import type { Spooled } from './spool.js'

/** The only response headers that are kept: those that SDKs act on, and those that give a call's counts or set its price. */
const KEPT_HEADERS = [
  'content-type',
  'x-should-retry',
  'x-amzn-errortype',
  'x-gemini-service-tier',
  'x-amzn-bedrock-service-tier',
  'x-amzn-bedrock-performanceconfig-latency',
  COST_HEADER,
  ...['input', 'output', 'cache-read-input', 'cache-write-input'].map((name) => `x-amzn-bedrock-${name}-token-count`),
]

/** An answer that takes longer may never come, so its request is noted while the vendor works. */
const PATIENCE_MS = 10

type ExchangeTimes = Pick<Exchange, 'first_byte_ms' | 'first_token_ms' | 'duration_ms'>

/** What the meter found in the answer. */
type Reading = Pick<AnswerReader, 'answer' | 'fault' | 'lacksItsEnd'>

interface OpenCall {
  request: ModelRequest
  redactor: Redactor
  memory: ExecutionMemory
  /** Writes what is known of the call to the spool. If `facts` throws, the run gets a warning. */
  note(facts: () => Pick<Spooled, 'exchange' | 'endedAt' | 'passedOn'>): void
}

/** One exchange while it is being recorded. */
export class Recorder {
  private status = 0
  private staged: boolean | undefined
  private size = 0
  private readonly headers: Record<string, string> = {}
  private readonly chunks: Buffer[] = []
  /** The exchange without its answer. */
  private asked: Exchange | undefined
  private readonly stopWaiting: () => void

  constructor(private open: OpenCall | undefined) {
    this.stopWaiting = after(PATIENCE_MS, () => {
      const { open } = this
      // What may be a request to the user's own app is not worth reading before its answer shows what it is.
      if (!open || shapeOf(open.request).likelihood !== 'certain') return
      open.note(() => ({ exchange: this.describe(open) }))
    })
  }

  respond(status: number, header: Header, staged?: boolean): void {
    this.status = status
    this.staged = staged
    for (const name of KEPT_HEADERS) {
      const value = header(name)
      if (value) this.headers[name] = value
    }
  }

  write(chunk: Uint8Array): void {
    this.size += chunk.length
    if (this.size <= LIMITS.recordingBytes) this.chunks.push(Buffer.from(chunk))
    else this.chunks.length = 0
  }

  end(ending: CallEnding, times: ExchangeTimes, reading: Reading | undefined): void {
    const { open, status } = this
    this.stopWaiting()
    open?.note(() => {
      const endedAt = wallTime()
      checkSize(this.size + (open.request.body?.length ?? 0))
      const exchange = this.describe(open)
      const { first_byte_ms, first_token_ms, duration_ms } = times
      const isAnswered = status !== 0 && (ending === 'complete' || ending === 'abandoned')
      const response = isAnswered ? this.responseTo(open, ending, reading) : undefined
      // Without a response the call broke, and the SDK's retry of it is the one to replay.
      const broke = !response && (ending === 'abandoned' || ending === 'network_error') ? ending : undefined
      return { endedAt, exchange: { first_byte_ms, first_token_ms, duration_ms, broke, ...exchange, response } }
    })
    this.close()
  }

  /** A server of the suite's own took the request and made calls for it. Those are recorded, and its answer is not. */
  passedOn(): void {
    this.open?.note(() => ({ endedAt: wallTime(), passedOn: true }))
    this.close()
  }

  /** Its answer showed that it was no model call. */
  dismiss(): void {
    this.open?.note(() => ({ endedAt: wallTime(), passedOn: false }))
    this.close()
  }

  /** Frees the prompt and the answer, since the call may be held in memory for long after. */
  private close(): void {
    this.stopWaiting()
    this.open = undefined
    this.asked = undefined
    this.chunks.length = 0
  }

  private describe({ request: sent, redactor, memory }: OpenCall): Exchange {
    if (this.asked) return this.asked
    const { reader, storer, learnt } = memory
    // Only now, since calls that overlap this one may have shown more.
    redactor.share(learnt.seen)
    const body = withoutLost(learnt.lost, parsedBody(sent))
    const read = reader.readSent(body, redactor)
    const blanked = memory.withoutSecrets(body, read, redactor)
    const stored = storer.store(read, blanked, redactor, sent.body?.includes(REDACTED))
    const path = redactor.name(portablePath(sent.path))
    const request = { method: sent.method, path, headers: comparedHeaders(sent, redactor), body: stored }
    const folders = Object.entries(read.folders).filter(([folder]) => redactor.name(folder) === folder)
    this.asked = { server: serverOf(sent.host), folders: Object.fromEntries(folders), request }
    return this.asked
  }

  private responseTo({ redactor, memory }: OpenCall, ending: CallEnding, reading?: Reading): RecordedResponse {
    const { status, headers } = this
    for (const [id, name] of reading?.answer.toolNamesById ?? []) memory.storer.tools.add(id, name)
    const failed = reading?.fault !== undefined || (ending === 'complete' && reading?.lacksItsEnd) || undefined
    const isError = status >= 400 || failed
    if (isError) redactor.expectError()
    const staged = isError && this.staged

    const type = headers['content-type'] ?? ''
    const [bytes, { lost }] = [Buffer.concat(this.chunks), memory.learnt]
    const body = withPromptTokensBlanked(blankedAnswer(bytes, type, redactor, lost), type, redactor, lost)
    const chunks = body.text && this.chunks.length > 0 ? this.chunks.length : undefined
    return { status, headers, abandoned: ending === 'abandoned' || undefined, failed, staged, chunks, ...body }
  }
}
