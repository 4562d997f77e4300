import type { Writable } from 'node:stream'
import { LIMITS } from '../basics/limits.js'
import { originals } from '../basics/originals.js'
import { override } from '../basics/patch.js'
import { bodyText } from '../wire/body-text.js'
import type { Header } from '../wire/format.js'
import type { ModelRequest } from '../wire/request.js'

const { setTimeout, clearTimeout } = originals

/** A body that takes longer than this may be waiting for its connection or, in an app's two-way stream, for the answer. */
export const PAUSE_OF_A_DUPLEX_MS = 100

/** Past the size limit, `body` is `undefined`. */
export type WholeUpload = Pick<ModelRequest, 'body' | 'bytes'>

export interface UploadPlan {
  header: Header
  /** No byte goes out before `decide` has allowed it. */
  hold: boolean
  /** It is certainly for a vendor, and so no two-way stream. Its body is held however slowly it comes. */
  patient: boolean
  /**
   * Called if a held body is slow to come. With `isReleased`, its pieces go out from now on, except the last, which waits
   * for `decide`. That still guards the call, since no vendor acts on half a request.
   */
  onPause?(isReleased: boolean): void
  /** Nothing more goes out until `send` is called, at once or later, with the body's replacement if it has one. */
  decide(body: WholeUpload, send: (replacement?: Buffer) => void): void
}

/** Reads the body of a Node request as it is written. */
export class Upload {
  private readonly chunks: Buffer[] = []
  private readonly held: (() => void)[] = []
  private size = 0
  private holding: boolean
  private isRead = false
  private sending = false
  private replaced = false
  private readonly pause: NodeJS.Timeout | undefined

  constructor(
    private readonly request: Pick<Writable, 'write' | 'end'>,
    private readonly plan: UploadPlan,
  ) {
    this.holding = plan.hold
    // The timer is not unref'd: with its connection held back, nothing else may keep the process alive.
    if (plan.hold) this.pause = setTimeout(() => this.paused(), PAUSE_OF_A_DUPLEX_MS)
    override(request, 'write', (write, args) => this.take('write', write, args))
    override(request, 'end', (end, args) => this.take('end', end, args))
  }

  private take(method: 'write' | 'end', inherited: (args: unknown[]) => unknown, args: unknown[]): unknown {
    const [chunk, encoding] = args
    const isData = typeof chunk === 'string' || ArrayBuffer.isView(chunk)
    // Node itself rejects anything else.
    if (this.sending || (!isData && method === 'write')) return inherited(args)
    const charset = typeof encoding === 'string' ? (encoding as BufferEncoding) : undefined
    const bytes = isData ? Buffer.from(chunk as string, charset) : Buffer.alloc(0)
    if (!this.isRead) {
      this.chunks.push(bytes)
      this.size += bytes.length
      if (method === 'end' || this.isWhole()) this.decide()
      else if (!this.holding) return inherited(args)
    }
    if (this.sending && !this.replaced) return inherited(args)
    this.held.push(() => {
      if (bytes.length > 0 && !this.replaced) inherited([bytes])
      else if (method === 'end') inherited([])
    })
    if (this.sending) this.sendHeld()
    const callback = args.at(-1)
    if (typeof callback === 'function') process.nextTick(callback)
    return method === 'write' || this.request
  }

  private isWhole(): boolean {
    return this.size > LIMITS.payloadBytes || this.size >= Number(this.plan.header('content-length') ?? Number.NaN)
  }

  private decide(): void {
    clearTimeout(this.pause)
    this.isRead = true
    const bytes = Buffer.concat(this.chunks.splice(0))
    const whole =
      this.size > LIMITS.payloadBytes ? { body: undefined } : { bytes, body: bodyText(bytes, this.plan.header) }
    this.plan.decide(whole, (replacement) => {
      this.sending = true
      this.replaced = replacement !== undefined
      if (replacement) this.request.write(replacement)
      this.sendHeld()
    })
  }

  private paused(): void {
    // A body with a declared length is no two-way stream, so holding it cannot hang.
    this.holding = this.plan.patient || this.plan.header('content-length') !== undefined
    this.plan.onPause?.(!this.holding)
    if (!this.holding) this.sendHeld()
  }

  private sendHeld(): void {
    for (const write of this.held.splice(0)) write()
  }
}
