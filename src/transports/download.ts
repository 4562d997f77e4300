import type { Readable } from 'node:stream'
import { onPush } from '../basics/node-internals.js'
import { override } from '../basics/patch.js'
import type { Observer } from '../meter/observer.js'

/** Runs `leave`, which stops the exchange. If the model has finished, that waits briefly for its counts. */
export function afterReadingOn(observer: Observer | undefined, leave: () => void): void {
  const counted = observer?.leaving()
  if (counted) void counted.then(leave)
  else leave()
}

/** Shows an observer the body of a Node response as it arrives. The pace of reading stays the caller's. */
export class Download {
  private callerLeft = false

  constructor(
    private readonly response: Readable,
    private readonly observer: Observer,
  ) {}

  /** `deliver` gets each chunk, then `null` if the body was whole. */
  read(isWhole: () => boolean, deliver = (chunk: Uint8Array | null) => this.deliver(chunk)): void {
    onPush(this.response, (chunk) => {
      if (ArrayBuffer.isView(chunk)) deliver(chunk as Uint8Array)
      else if (chunk === null && isWhole()) deliver(null)
      return !this.callerLeft
    })
  }

  deliver(chunk: Uint8Array | null): void {
    if (chunk) this.observer.write(chunk)
    else this.observer.end('complete')
  }

  /** Node stops reading the socket once the buffer is full, so the counts of an unread stream may never come. */
  readonly isBeingRead = (): boolean => this.response.readableLength < this.response.readableHighWaterMark

  /** Delays a method such as `destroy` while only the counts of a finished model are missing, or they would be lost. */
  readOnBefore<Target extends object>(target: Target, method: keyof Target & string): void {
    override(target, method, (leave, args) => {
      const counted = this.observer.leaving()
      if (!counted) return leave(args)
      this.callerLeft = true
      void counted.then(() => leave(args))
      return target
    })
  }
}
