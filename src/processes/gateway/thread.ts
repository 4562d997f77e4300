import type { MessagePort, Worker } from 'node:worker_threads'
import { bundlePath } from '../../basics/bundles.js'
import { onRealDisk } from '../../basics/node-internals.js'
import type { Order, Receipt, ThreadData } from './orders.js'

const LONGEST_WAIT_MS = 30_000

/** The gateway runs on a thread of its own, because `spawnSync` blocks this one. */
export class GatewayThread {
  private readonly worker: Worker
  private readonly channel: MessagePort
  private readonly replies = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT))
  private asked = 0
  private failure: Error | undefined

  constructor(lastingFolder: string | undefined, onError: (error: Error) => void) {
    const { MessageChannel, SHARE_ENV, Worker } = process.getBuiltinModule('node:worker_threads')
    const { port1, port2 } = new MessageChannel()
    const workerData: ThreadData = { lastingFolder, channel: port2, replies: this.replies }
    // It shares the environment, so that the redactor knows a secret that a test sets later.
    const options = { workerData, transferList: [port2], env: SHARE_ENV, execArgv: [] } as const
    this.channel = port1
    this.worker = withoutNodeOptions(() => onRealDisk(() => new Worker(bundlePath('gateway.cjs'), options as never)))
    this.worker.on('error', onError).unref()
  }

  /** Waits for the reply, since a launch cannot be put off. */
  ask(order: Order): Receipt {
    if (this.failure) throw this.failure
    this.channel.postMessage(order)
    Atomics.wait(this.replies, 0, this.asked++, LONGEST_WAIT_MS)
    const { receiveMessageOnPort } = process.getBuiltinModule('node:worker_threads')
    const reply: Receipt | undefined = receiveMessageOnPort(this.channel)?.message
    if (reply && !reply.error) return reply
    const error = new Error(`quickstarted: the gateway failed: ${reply?.error ?? 'it gave no answer'}`)
    // No port means that the thread has died. Later launches fail at once, instead of each waiting for it.
    if (!reply?.port) this.failure = error
    throw error
  }

  stop(): void {
    void this.worker.terminate()
  }
}

/** A new thread would run the user's preloads. */
function withoutNodeOptions<T>(start: () => T): T {
  const { NODE_OPTIONS } = process.env
  delete process.env.NODE_OPTIONS
  try {
    return start()
  } finally {
    if (NODE_OPTIONS !== undefined) process.env.NODE_OPTIONS = NODE_OPTIONS
  }
}
