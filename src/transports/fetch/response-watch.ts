import { after } from '../../basics/clock.js'
import { LIMITS } from '../../basics/limits.js'
import type { Observer } from '../../meter/observer.js'
import { type CallEnding, endingOf } from '../../wire/ending.js'
import { onAbort } from '../abort.js'

export interface Delivery {
  /** The one that the caller gave to `fetch`, and not ours. */
  signal: AbortSignal | null | undefined
  onEnd: (() => void) | undefined
}

type Chunk = Uint8Array<ArrayBuffer>
type Controller = ReadableStreamDefaultController<Uint8Array> &
  Partial<Pick<ReadableByteStreamController, 'byobRequest'>>

/** Stands between the body of a `fetch` response and its reader. */
export class ResponseWatch {
  /** A response whose body is pulled through us. It exists only once the caller needs a stream. */
  relayed: Response | undefined
  isBeingRead = false
  private consumed = false
  private callerLeft = false
  private readonly isJson: boolean
  private source: ReadableStream<Chunk> | undefined
  private reader: ReadableStreamDefaultReader<Chunk> | undefined
  private controller: Controller | undefined
  private readingOn: Promise<void> | undefined
  private cancelReadAhead: (() => void) | undefined
  private stopListening: (() => void) | undefined

  constructor(
    private readonly response: Response,
    private readonly native: Response,
    private readonly observer: Observer,
    private readonly delivery: Delivery,
  ) {
    this.isJson = response.headers.get('content-type')?.includes('application/json') ?? false
  }

  start(): void {
    // The vendor has billed a JSON answer already, so it is read even if the caller only wants the status.
    if (this.isJson) this.cancelReadAhead = after(0, () => this.relay(LIMITS.payloadBytes))
    else this.listenForAbort()
  }

  read(name: 'arrayBuffer' | 'blob' | 'bytes' | 'formData' | 'text' | 'json'): Promise<unknown> {
    const isUntouched = !this.relayed && !this.consumed
    if (this.isJson && isUntouched && (name === 'json' || name === 'text')) return this.readWhole(name)
    const relay = this.relay()
    return relay ? relay[name]() : Reflect.apply(this.native[name], this.response, [])
  }

  relay(readAhead = 0): Response | undefined {
    if (this.relayed || this.consumed) return this.relayed
    this.cancelReadAhead?.()
    const source: ReadableStream<Chunk> | null = Reflect.get(this.native, 'body', this.response)
    // node-fetch gives a Node stream, which only `json` and `text` can show us.
    if (typeof source?.getReader !== 'function' || source.locked) {
      if (!source) this.end('complete')
      return undefined
    }
    if (this.isJson) this.listenForAbort()
    this.source = source
    const { status, statusText, headers, constructor: Constructor } = this.response
    const body = this.pullThrough(source, readAhead)
    this.relayed = new (Constructor as typeof Response)(body, { status, statusText, headers })
    return this.relayed
  }

  end(ending: CallEnding): void {
    this.stopListening?.()
    this.observer.end(ending)
    this.delivery.onEnd?.()
  }

  /** The common case needs no stream of ours, and one parse serves both the caller and us. */
  private async readWhole(name: 'json' | 'text'): Promise<unknown> {
    this.consumed = true
    this.isBeingRead = true
    this.cancelReadAhead?.()
    let text: string
    try {
      text = await this.native.text.call(this.response)
    } catch (error) {
      this.fail(error)
      throw error
    }
    try {
      if (name === 'text') return text
      const value: unknown = JSON.parse(text)
      this.observer.endParsed(text, value)
      return value
    } finally {
      if (!this.observer.ended) this.observer.write(Buffer.from(text))
      this.end('complete')
    }
  }

  private pullThrough(source: ReadableStream<Chunk>, highWaterMark: number): ReadableStream {
    const underlying = {
      type: isByteStream(source) ? 'bytes' : undefined,
      start: (controller: Controller) => {
        this.controller = controller
      },
      pull: async (controller: Controller) => {
        const chunk = await this.next()
        if (this.callerLeft) return
        if (chunk !== undefined) return controller.enqueue(chunk)
        controller.close()
        controller.byobRequest?.respond(0)
      },
      cancel: async (reason: unknown) => {
        await this.leave()
        const cancelled = (this.reader ?? source).cancel(reason)
        // If the caller also aborted while we read on, the cancel fails, as it would not have without our delay.
        return this.readingOn ? cancelled.catch(() => {}) : cancelled
      },
    }
    return new (source.constructor as typeof ReadableStream)(underlying as UnderlyingSource, { highWaterMark })
  }

  /** The next chunk, which the observer has seen by then, or nothing at the end. */
  private async next(): Promise<Chunk | undefined> {
    this.reader ??= (this.source as ReadableStream<Chunk>).getReader()
    this.isBeingRead = true
    try {
      const { done, value } = await this.reader.read()
      if (done) this.end('complete')
      else if (ArrayBuffer.isView(value)) this.observer.write(value)
      return value
    } catch (error) {
      this.fail(error)
      throw error
    } finally {
      this.isBeingRead = false
    }
  }

  /** Ends the exchange, after its counts if they are about to come. */
  private leave(): Promise<void> | undefined {
    if (this.callerLeft) return this.readingOn
    this.callerLeft = true
    const counted = this.source && this.observer.leaving()
    if (!counted) {
      this.fail(this.delivery.signal?.reason)
      return undefined
    }
    this.readingOn = counted.then(() => this.end('abandoned'))
    void this.drain()
    return this.readingOn
  }

  private async drain(): Promise<void> {
    while (!this.observer.ended) await this.next().catch(() => {})
  }

  /** An abort between two reads would otherwise go unnoticed. */
  private listenForAbort(): void {
    const { signal } = this.delivery
    this.stopListening = onAbort(signal, () => {
      this.leave()
      this.controller?.error(signal?.reason)
    })
  }

  private fail(error: unknown): void {
    this.end(endingOf({ sent: true, byCaller: this.callerLeft || this.delivery.signal?.aborted, error }))
  }
}

function isByteStream(stream: ReadableStream): boolean {
  try {
    stream.getReader({ mode: 'byob' }).releaseLock()
    return true
  } catch {
    return false
  }
}
