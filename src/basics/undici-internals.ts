import { subscribe, unsubscribe } from 'node:diagnostics_channel'
import type { Socket } from 'node:net'
import { override, type Undo } from './patch.js'

// Every part of undici that we use and that its documentation does not promise.

/** https://github.com/nodejs/undici/blob/main/lib/core/request.js */
export interface UndiciRequest {
  method: string
  origin?: string | URL
  path: string
  body?: unknown
  /** A flat list of names and values. */
  headers?: unknown
  upgrade?: string | null
  contentLength?: number | null
}

export interface UndiciMessage {
  request: UndiciRequest
  socket: Socket
  response: { statusCode: number; headers: unknown }
  error: Error
}

export const UNDICI_EVENTS = [
  'request:create',
  'client:sendHeaders',
  'request:headers',
  'request:trailers',
  'request:error',
] as const
export type UndiciEvent = (typeof UNDICI_EVENTS)[number]

/** Every copy of undici, Node's own included, reports to the same channels. */
export function onUndiciEvent(event: UndiciEvent, listener: (message: UndiciMessage) => void): Undo {
  const onMessage = (message: unknown) => listener(message as UndiciMessage)
  subscribe(`undici:${event}`, onMessage)
  return () => void unsubscribe(`undici:${event}`, onMessage)
}

/** Calls `onStart` just before a request is written. undici 8 renamed this method and the next. */
export const onUndiciStart = (request: UndiciRequest, onStart: (abort: (error: Error) => void) => void): boolean =>
  followMethod(request, ['onConnect', 'onRequestStart'], 'after', onStart)

/** The channel for a response's bytes is missing before undici 7.11. */
export const onUndiciData = (request: UndiciRequest, onData: (chunk: Buffer) => void): boolean =>
  followMethod(request, ['onData', 'onResponseData'], 'before', onData)

function followMethod<Argument>(
  request: UndiciRequest,
  names: string[],
  when: 'before' | 'after',
  listener: (argument: Argument) => void,
): boolean {
  const name = names.find((each) => each in request)
  if (name === undefined) return false
  override(request as unknown as Record<string, unknown>, name, (inherited, args) => {
    if (when === 'before') listener(args[0] as Argument)
    const result = inherited(args)
    if (when === 'after') listener(args[0] as Argument)
    return result
  })
  return true
}

/** undici keeps its client on an HTTP/2 session that it opened. https://github.com/nodejs/undici/blob/main/lib/core/symbols.js */
export const belongsToUndici = (session: object): boolean =>
  Object.getOwnPropertySymbols(session).some(({ description }) => description === 'client')

/** Whether a `fetch` goes to undici's `MockAgent`. https://github.com/nodejs/undici/blob/main/lib/global.js */
export function usesMockAgent(init: object | undefined): boolean {
  const globals = globalThis as Record<symbol, object | undefined>
  const own = (init as { dispatcher?: object } | undefined)?.dispatcher
  // undici 8 keeps its own under the second key, and a wrapper of it under the first.
  const dispatchers = own ? [own] : [1, 2].map((version) => globals[Symbol.for(`undici.globalDispatcher.${version}`)])
  return dispatchers.some((dispatcher) => dispatcher !== undefined && 'isMockActive' in dispatcher)
}
