import type { MessagePort } from 'node:worker_threads'
import type { Environment } from '../../basics/environment.js'
import type { Ticket } from '../../context/tickets.js'
import { isOffline, type Settings } from '../../domain/options.js'

// What passes between the gateway's thread and the one that started it.

interface CommonRoute {
  address: string
  /** Whose calls it takes. Absent under `plan`. */
  ticket: Ticket | undefined
  /** The variables that say which proxy the program would have used, and whom it would have trusted. */
  network: Environment
}

/** A base URL, which leads to one place. */
export interface BaseRoute extends CommonRoute {
  kind: 'base URL'
  upstream: string
}

/** It meters or refuses what goes to vendors and to `hosts`, and tunnels all else. */
export interface ProxyRoute extends CommonRoute {
  kind: 'metering proxy' | 'refusing proxy'
  hosts: string[]
}

export type GatewayRoute = BaseRoute | ProxyRoute

/** An environment whose secrets the gateway must know. With `elsewhere`, that is the gateway of another process. */
export interface Secrets {
  kind: 'secrets'
  env: Environment
  elsewhere?: { port: number; address: string }
}

export type Order = GatewayRoute | Secrets

export interface Receipt {
  port: number
  /** The variables that make a program trust a metering proxy. */
  trust?: Environment
  error?: string
}

export interface ThreadData {
  lastingFolder: string | undefined
  channel: MessagePort
  /** Counts the replies, so that the other thread can wait for one without its event loop. */
  replies: Int32Array
}

export const maySpend = ({ mode, refuseLive }: Settings): boolean => !isOffline(mode) && refuseLive === undefined
