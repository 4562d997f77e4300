import type { Caller } from '../meter/attribution.js'
import type { Meter } from '../meter/meter.js'
import type { Carried } from './carried.js'
import type { Ticket } from './tickets.js'

/** What `AsyncLocalStorage` holds for running code: whose model calls it makes. */
export interface Scope extends Caller {
  /** The call that an outer transport is making, which an inner one must not count again. */
  carrying?: Carried
  /** The code serves a request that another process of the run sent. */
  ticket?: Ticket
  /** The code serves a request whose sender is not known. */
  servesStranger?: boolean
}

/** The part of `AsyncLocalStorage` that is used, so that browsers can do without it. */
export interface Scopes {
  getStore(): Scope | undefined
  enterWith(scope: Scope | undefined): void
  run<T>(scope: Scope | undefined, fn: () => T): T
  disable?(): void
}

export const NO_SCOPES: Scopes = { getStore: () => undefined, enterWith() {}, run: (_scope, fn) => fn() }

/** The process or thread whose calls are captured: a Vitest worker, the main process, or a child of either. */
export interface Host {
  readonly meter: Meter
  readonly scopes: Scopes
}

/** `fn`, made to run in `scope` wherever it is called. */
export function bindTo<Fn extends (...args: never[]) => unknown>(scopes: Scopes, scope: Scope | undefined, fn: Fn): Fn {
  return function (this: unknown, ...args) {
    return scopes.run(scope, () => fn.apply(this, args))
  } as Fn
}
