import { Module, syncBuiltinESMExports } from 'node:module'
import { loadBundle } from '../basics/bundles.js'
import { hasLoaderThread } from '../basics/node-internals.js'
import { patch, type Undo } from '../basics/patch.js'
import { CAPTURED } from '../basics/shared-keys.js'
import type { Host } from '../context/host.js'
import { isOffline } from '../domain/options.js'
import type { Session } from '../meter/execution.js'
import { reportMissingHook } from '../meter/unmetered.js'
import type { Capture, CaptureOptions } from '../transports/capture.js'
import { type Fetch, installHooks, markedFetch } from '../transports/hooks.js'
import { isMockedFetch } from '../transports/mocks.js'
import { replaceKeys } from '../wire/vendor-variables.js'
import type * as SourcesBundle from './bundle.js'

/** Captures every source of calls in this process: transports, children and agents. Their code loads at the first use. */
export class Sources {
  private loaded: { bundle: typeof SourcesBundle; capture: Capture } | undefined
  private readonly missingHooks = new Set<string>()
  /** The meter that the thread for loader hooks books its calls to. */
  private loadersMeter: Host['meter'] | undefined

  constructor(
    private readonly host: Host,
    private readonly options: CaptureOptions,
  ) {
    const watchers = () => this.load().bundle.watchersOf(this.capture)
    let undoRegister: Undo | undefined
    const missing = installHooks(watchers, () => {
      undoRegister?.()
      // On Node 20 every storage that was ever used slows every promise.
      host.scopes.disable?.()
    })
    undoRegister = patch(Module, 'register', (register) => (...args: unknown[]) => {
      this.meterLoaderThread()
      return Reflect.apply(register, Module, args)
    })
    for (const part of missing) this.lacks(`Node lacks ${part}`)
    // Modules that were imported before us must get the new `Worker` too.
    syncBuiltinESMExports()
  }

  get capture(): Capture {
    return this.load().capture
  }

  /** Whether anything has used the network, or started a process or a thread. */
  get wereUsed(): boolean {
    return this.loaded !== undefined
  }

  track<Agent extends object>(agent: Agent, session: Session): Agent {
    return this.load().bundle.track(agent, session, this.capture)
  }

  /** Captures the calls of a `fetch` other than the global one. */
  wrapFetch(inner: Fetch, overMock = false): Fetch {
    if (CAPTURED in inner) return inner
    return markedFetch(inner, (self, args) => {
      const { bundle, capture } = this.load()
      return bundle.capturedFetch(capture, { inner, self, args, overMock })
    })
  }

  /** Call it before each test's code. */
  beforeTest(): void {
    this.coverMockedFetch()
    this.hideKeys()
  }

  /** Call it when the host has a new meter. */
  meterChanged(): void {
    for (const part of this.missingHooks) this.lacks(part)
    this.hideKeys()
    if (hasLoaderThread()) this.meterLoaderThread()
  }

  /** Notes that a private part of Node or Vitest is gone, so that the run does not pass for complete. */
  lacks(part: string): void {
    this.missingHooks.add(part)
    reportMissingHook(this.host.meter, part)
  }

  /** msw 2 and nock 14 put their `fetch` over ours and answer without calling it, so ours goes on top again. */
  private coverMockedFetch(): void {
    const { fetch } = globalThis
    if (typeof fetch !== 'function' || CAPTURED in fetch || 'mock' in fetch || !isMockedFetch(fetch)) return
    Object.defineProperty(globalThis, 'fetch', { value: this.wrapFetch(fetch, true), configurable: true })
  }

  private meterLoaderThread(): void {
    if (this.loadersMeter === this.host.meter) return
    this.loadersMeter = this.host.meter
    const { bundle, capture } = this.load()
    bundle.meterLoaderThread(capture.children)
  }

  private hideKeys(): void {
    const { mode } = this.host.meter.settings
    if (isOffline(mode)) replaceKeys(process.env)
  }

  private load() {
    if (!this.loaded) {
      const bundle = loadBundle<typeof SourcesBundle>('engine.cjs')
      this.loaded = { bundle, capture: new bundle.Capture(this.host, this.options, (part) => this.lacks(part)) }
    }
    return this.loaded
  }
}
