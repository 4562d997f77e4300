import type { EventEmitter } from 'node:events'
import { originals } from '../../basics/originals.js'
import { override, patch } from '../../basics/patch.js'
import { endingOf } from '../../wire/ending.js'
import { unlisted } from '../../wire/formats/other-units.js'
import { socketProtocolAt } from '../../wire/sockets.js'
import { isBilledAtVendor } from '../../wire/vendor-hosts.js'
import type { Capture } from '../capture.js'
import { Conversation, UNREPLAYABLE } from './conversation.js'

/** What the standard `WebSocket` and that of the `ws` package have in common. */
interface AnySocket {
  url?: string
  send(...args: unknown[]): void
  close(code: number, reason: string): void
}

/** In the range that is free for applications, after HTTP's 402. */
const REFUSED = 4402
const LOST_CONNECTION = 1006

/** The WebSockets that carry model calls. */
export class SocketTransport {
  private readonly conversations = new WeakMap<object, Conversation>()
  private followsStandardSockets = false

  constructor(private readonly capture: Capture) {}

  /** Called as each socket of the `ws` package is constructed. */
  watchWs(socket: EventEmitter): void {
    override(socket, 'emit', (emit, args) => {
      this.notice(socket as unknown as AnySocket, String(args[0]), args[1])
      return emit(args)
    })
  }

  /**
   * Called as undici begins a handshake. Its sockets are event targets, which are patched only now: reading the global
   * `WebSocket` would load undici into every process.
   */
  noticeHandshake(host: string, pathname: string): void {
    if (this.followsStandardSockets || !(socketProtocolAt(pathname) || isBilledAtVendor(host, pathname))) return
    this.followsStandardSockets = true
    const notice = (target: object, event: Event & { data?: unknown; code?: number }) => {
      // A socket that only wraps one of `ws`, as in a DOM environment, is no native event target.
      if ('bufferedAmount' in target) this.notice(target as unknown as AnySocket, event.type, event.data ?? event.code)
    }
    const undo = patch(originals.EventTarget.prototype, 'dispatchEvent', (dispatch) => {
      return function (this: EventTarget, event) {
        notice(this, event)
        return dispatch.call(this, event)
      }
    })
    if (undo) this.capture.undos.push(undo)
  }

  private notice(socket: AnySocket, event: string, detail: unknown): void {
    if (event === 'open') this.open(socket)
    const conversation = this.conversations.get(socket)
    if (!conversation) return
    if (event === 'close') conversation.end(endingOf({ sent: true, byCaller: detail !== LOST_CONNECTION }))
    if (event !== 'message') return
    // We ask for a blob's text before the caller can, so the counts are still booked before it sees the message.
    if (isBlob(detail)) void detail.text().then((text) => conversation.receive(text))
    else conversation.receive(textOf(detail))
  }

  private open(socket: AnySocket): void {
    const url = socket.url && URL.canParse(socket.url) ? new URL(socket.url) : undefined
    if (!url) return
    const close = () => queueMicrotask(() => socket.close(REFUSED, 'quickstarted refused a model call'))
    const protocol = socketProtocolAt(url.pathname)
    if (!protocol) {
      if (this.admitUnread(url)) return
      override(socket, 'send', () => {})
      close()
      return
    }
    const conversation = new Conversation(this.capture, protocol, url, close)
    this.conversations.set(socket, conversation)
    override(socket, 'send', (send, args) => {
      conversation.send(textOf(args[0]), (swapped) => void send(swapped === undefined ? args : args.with(0, swapped)))
    })
  }

  /** Any other socket to a vendor is one call whose usage is unknown. Says whether it may stay open. */
  private admitUnread({ host, pathname: path }: URL): boolean {
    if (!isBilledAtVendor(host, path)) return true
    const route = { format: unlisted(host, path), distinctive: true }
    const header = () => undefined
    const request = { route, method: 'GET', host, path, header, body: '', unreplayable: UNREPLAYABLE }
    const admission = this.capture.admit(request, this.capture.host.scopes.getStore())
    if (admission.action !== 'pass') return false
    admission.observer.respond({ status: 200, header })
    admission.observer.end('complete')
    return true
  }
}

const isBlob = (data: unknown): data is Blob => typeof (data as Partial<Blob> | null)?.text === 'function'

function textOf(data: unknown): string {
  if (typeof data === 'string') return data
  if (Array.isArray(data)) return Buffer.concat(data).toString()
  const isBytes = ArrayBuffer.isView(data) || Object.prototype.toString.call(data) === '[object ArrayBuffer]'
  return isBytes ? new TextDecoder().decode(data as ArrayBuffer) : ''
}
