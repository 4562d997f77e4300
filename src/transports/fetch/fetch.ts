import { usesMockAgent } from '../../basics/undici-internals.js'
import { Carried, carriedIn } from '../../context/carried.js'
import type { Scope } from '../../context/host.js'
import type { Admission } from '../../meter/admission.js'
import type { Observer } from '../../meter/observer.js'
import { endingOf } from '../../wire/ending.js'
import type { Header } from '../../wire/format.js'
import { refusalAnswer } from '../../wire/refusal.js'
import type { ModelRequest } from '../../wire/request.js'
import type { Route } from '../../wire/routes.js'
import { onAbort } from '../abort.js'
import type { Capture } from '../capture.js'
import type { Fetch } from '../hooks.js'
import { localResponse } from '../local-response.js'
import { routeToMeter } from '../route.js'
import { changedFetch, isRequest, membersOf } from './fetch-arguments.js'
import { type ReadBody, readFetchBody } from './fetch-body.js'
import { observe } from './observed-response.js'

const SENT_AGAIN = 'a fetch that we wrap sent it more than once. Retry around the call of fetch, and not inside it'

/** One use of a `fetch` that we wrap. */
export interface FetchUse {
  inner: Fetch
  self: unknown
  args: Parameters<Fetch>
  /** `inner` is a mock's, so an answer that no transport fetched is the mock's own. */
  overMock: boolean
}

export function capturedFetch(capture: Capture, use: FetchUse): Promise<Response> {
  const { inner, self, args } = use
  const [input, init] = args
  const request = isRequest(input) ? input : undefined
  const method = String(init?.method ?? request?.method ?? 'GET').toUpperCase()
  if (method !== 'POST' && method !== 'GET') return inner.apply(self, args)
  const target = request?.url ?? String(input)
  const route = routeToMeter(method, target)
  if (!route) {
    const pages = method === 'GET' && !use.overMock ? capture.host.meter.pages : undefined
    return pages ? pages.fetch(target, request, init, () => inner.apply(self, args)) : inner.apply(self, args)
  }

  const scope = capture.host.scopes.getStore()
  const url = parseUrl(target)
  const outer = carriedIn(scope, target)
  // The outer wrapper has the call in hand. Beyond this point, nothing of a mock's answers it.
  if (outer) outer.passedThrough = true
  return url && !outer ? exchange(capture, use, { route, method, url, request, scope }) : inner.apply(self, args)
}

interface Target {
  route: Route
  method: string
  url: URL
  request: Request | undefined
  scope: Scope | undefined
}

async function exchange(
  capture: Capture,
  use: FetchUse,
  { route, method, url, request, scope }: Target,
): Promise<Response> {
  const [input, given] = use.args
  const signal = given?.signal ?? request?.signal
  const headers = lazyHeaders(given?.headers ?? request?.headers)
  const declared: Header = (name) => headers().get(name) ?? undefined
  const content = given?.body ?? request?.body ?? ''
  const { init, type, body, bytes, bodyStart }: ReadBody =
    typeof content === 'string'
      ? { init: given, body: content }
      : await readFetchBody(request, given, declared, route.distinctive)
  if (signal?.aborted) return use.inner.call(use.self, input, init)

  const header: Header = (name) => declared(name) ?? (name === 'content-type' ? type : undefined)
  const headerNames = () => [...headers().keys()]
  const path = url.pathname + url.search
  const described: ModelRequest = { route, method, host: url.host, path, header, headerNames, body, bytes, bodyStart }
  if (body === undefined)
    described.unreplayable = 'a body that is streamed in step with the answer cannot be recorded or replayed'
  const refused = (error: Error) => localResponse(refusalAnswer(error.message, route, header), url)
  const turn = admissionOf(capture, described, scope, signal)
  const admission = 'action' in turn ? turn : await turn
  if (!admission) return use.inner.call(use.self, input, init)
  if (admission.action === 'serve') return localResponse(admission.answer, url, signal)
  if (admission.action === 'refuse') {
    await admission.ready
    return refused(admission.error)
  }

  const { observer, change } = admission
  const [target, toSend] = change
    ? changedFetch([input, init], change, { url, headers: headers(), type, bytes })
    : [input, init]
  const bookAnother = () => bookUnread(capture, described, scope)
  const carried = new Carried(observer, { route, path: change?.path ?? path }, bookAnother)
  const control = observer.needsControl ? takeControl(carried, signal) : undefined
  const options = control ? { ...membersOf(toSend), signal: control.signal } : toSend
  let response: Response
  try {
    capture.undispatched.add(carried)
    response = await capture.host.scopes.run(carried.scope, () => use.inner.call(use.self, target, options))
  } catch (error) {
    control?.release()
    const { refusal, dispatched } = carried
    observer.end(refusal ? 'abandoned' : endingOf({ sent: dispatched, byCaller: signal?.aborted, error }))
    if (refusal) return refused(refusal)
    throw error
  } finally {
    capture.undispatched.delete(carried)
  }

  const mocked = carried.dispatched
    ? carried.wasMocked?.() === true
    : (use.overMock && !carried.passedThrough) || usesMockAgent(init)
  observe(response, observer, { mocked, signal, onEnd: control?.release })
  return response
}

/** Books a request whose answer we will not see, unless it is refused. */
function bookUnread(capture: Capture, request: ModelRequest, scope: Scope | undefined): Error | undefined {
  const admission = capture.admit({ ...request, unreplayable: SENT_AGAIN }, scope)
  if (admission.action === 'pass') admission.observer.end('abandoned')
  return admission.action === 'refuse' ? admission.error : undefined
}

/** A promise only if the call must wait for its turn. That gives nothing if the caller aborts first. */
function admissionOf(
  capture: Capture,
  request: ModelRequest,
  scope: Scope | undefined,
  signal: AbortSignal | null | undefined,
): Admission | Promise<Admission | undefined> {
  let admitted: Admission | undefined
  let act = (admission: Admission) => {
    admitted = admission
  }
  const giveUp = capture.admitInTurn(request, scope, (admission) => act(admission))
  if (admitted) return admitted
  return new Promise((resolve) => {
    const stopListening = onAbort(signal, () => {
      giveUp()
      resolve(undefined)
    })
    act = (admission) => {
      stopListening()
      resolve(admission)
    }
  })
}

/** Puts a signal of ours between the caller's and the transport, to abort sooner or a little later. */
function takeControl(carried: Carried, callers: AbortSignal | null | undefined) {
  const { observer } = carried
  const controller = new AbortController()
  observer.onDeadline((error) => {
    carried.refusal = error
    controller.abort(error)
  })
  const release = onAbort(callers, () => afterReadingOn(observer, () => controller.abort(callers?.reason)))
  return { signal: controller.signal, release }
}

function afterReadingOn(observer: Observer, abort: () => void): void {
  const readingOn = observer.leaving()
  if (readingOn) void readingOn.then(abort)
  else abort()
}

/** Most calls never ask for a header. */
function lazyHeaders(given: HeadersInit | undefined): () => Headers {
  let headers: Headers | undefined
  return () => {
    headers ??= new Headers(given)
    return headers
  }
}

function parseUrl(target: string): URL | undefined {
  try {
    return new URL(target, globalThis.location?.href)
  } catch {
    return undefined
  }
}
