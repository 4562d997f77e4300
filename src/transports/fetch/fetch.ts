import type { Undo } from '../../basics/patch.js'
import { usesMockAgent } from '../../basics/undici-internals.js'
import { Carried, carriedIn } from '../../context/carried.js'
import type { Scope } from '../../context/host.js'
import type { Admission } from '../../meter/admission.js'
import { endingOf } from '../../wire/ending.js'
import { refusalAnswer } from '../../wire/refusal.js'
import type { ModelRequest } from '../../wire/request.js'
import type { Route } from '../../wire/routes.js'
import { onAbort } from '../abort.js'
import type { Capture } from '../capture.js'
import { afterReadingOn } from '../download.js'
import type { Fetch } from '../hooks.js'
import { localResponse } from '../local-response.js'
import { isBypass } from '../mocks.js'
import { routeToMeter } from '../route.js'
import { FetchArguments, isRequest, methodOf } from './fetch-arguments.js'
import { readFetchBody } from './fetch-body.js'
import { observe } from './observed-response.js'
import { explainingRejection } from './rejected-key.js'

const STREAMED_IN_STEP = 'a body that is streamed in step with the answer cannot be recorded or replayed'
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
  const [input, init] = use.args
  const request = isRequest(input) ? input : undefined
  const method = methodOf(input, init)
  const target = request?.url ?? String(input)
  const route = routeToMeter(method, target)
  if (!route) {
    const send = () => passOn(capture, use, target)
    const pages = method === 'GET' && !use.overMock ? capture.host.meter.pages : undefined
    return pages ? pages.fetch(target, request, init, send) : send()
  }

  const scope = capture.host.scopes.getStore()
  const outer = carriedIn(scope, target)
  // msw holds the outer request on a mocked socket while a handler fetches the real answer, which is a call of its own.
  const isFromHandler = outer?.awaitsAnswer === true && !outer.isBypass && isBypass(request)
  if (outer && !isFromHandler) {
    // A wrapper further out has had this call admitted. If a mock lies between the two, it has let the request pass.
    outer.passedThrough = true
    outer.isBypass ||= isBypass(request)
    return passOn(capture, use, target)
  }
  const url = parseUrl(target)
  if (!url) return passOn(capture, use, target)
  return exchange(capture, use, new FetchArguments(input, init, url), { route, scope, isFromHandler })
}

/** Sends a request that is not for this wrapper to meter. */
function passOn(capture: Capture, use: FetchUse, target: string): Promise<Response> {
  const { inner, self, args } = use
  const sent = inner.apply(self, args)
  const url = lacksKey(capture, use) ? parseUrl(target) : undefined
  return url ? explainingRejection(capture, new FetchArguments(args[0], args[1], url), sent) : sent
}

/** In replay, keys are placeholders. Above a mock this is false, since our wrapper beneath it explains a rejection. */
const lacksKey = ({ host }: Capture, { overMock, args: [, init] }: FetchUse): boolean =>
  host.meter.settings.mode === 'replay' && !overMock && !usesMockAgent(init)

async function exchange(
  capture: Capture,
  use: FetchUse,
  args: FetchArguments,
  { route, scope, isFromHandler }: { route: Route; scope: Scope | undefined; isFromHandler: boolean },
): Promise<Response> {
  const { inner, self, overMock } = use
  const { url, method, path, header, signal } = args
  const send = () => inner.call(self, args.input, args.init)
  const refused = (error: Error) => localResponse(refusalAnswer(error.message, route, header), url)
  const content = args.init?.body ?? args.request?.body ?? ''
  const read = typeof content === 'string' ? { body: content } : await readFetchBody(args, route.distinctive)
  if (signal?.aborted) return send()

  const headerNames = () => [...args.headers.keys()]
  const described: ModelRequest = { route, method, host: url.host, path, header, headerNames, ...read }
  if (read.body === undefined) described.unreplayable = STREAMED_IN_STEP
  // Near a limit on spend, a handler's call would wait for the very call that waits for it.
  const isAwaited = isFromHandler || (capture.unansweredHttp1.size > 0 && isBypass(args.request))
  const turn = isAwaited ? capture.admit(described, scope) : admissionOf(capture, described, scope, args)
  const admission = 'action' in turn ? turn : await turn
  if (!admission) return send()
  if (admission.action === 'serve') return localResponse(admission.answer, url, signal)
  if (admission.action === 'refuse') return admission.ready.then(() => refused(admission.error))

  const { observer, change } = admission
  if (change) args.change(change, described.bytes)
  const bookAnother = () => bookUnread(capture, described, scope)
  const carried = new Carried(observer, { route, path: change?.path ?? path }, bookAnother)
  const releaseControl = observer.needsControl ? takeControl(carried, args) : undefined
  const stayedInMock = () => !carried.dispatched && ((overMock && !carried.passedThrough) || usesMockAgent(args.init))
  let response: Response
  try {
    capture.unanswered.add(carried)
    const sent = capture.host.scopes.run(carried.scope, send)
    response = await (lacksKey(capture, use) ? explainingRejection(capture, args, sent) : sent)
  } catch (error) {
    releaseControl?.()
    const { refusal, dispatched } = carried
    const ending = refusal ? 'abandoned' : endingOf({ sent: dispatched, byCaller: signal?.aborted, error })
    observer.end(ending, stayedInMock())
    if (refusal) return refused(refusal)
    throw error
  } finally {
    capture.unanswered.delete(carried)
  }

  const mocked = stayedInMock() || (carried.dispatched && carried.wasMocked?.() === true)
  observe(response, observer, { mocked, signal, onEnd: releaseControl })
  return response
}

/** Books a further request that a wrapped `fetch` sent, as in a retry, with unknown usage. Gives its refusal, if any. */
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
  args: FetchArguments,
): Admission | Promise<Admission | undefined> {
  let admitted: Admission | undefined
  let act = (admission: Admission) => {
    admitted = admission
  }
  const giveUp = capture.admitInTurn(request, scope, (admission) => act(admission))
  if (admitted) return admitted
  args.copy()
  return new Promise((resolve) => {
    const stopListening = onAbort(args.signal, () => {
      giveUp()
      resolve(undefined)
    })
    act = (admission) => {
      stopListening()
      resolve(admission)
    }
  })
}

/** Gives `fetch` a signal of ours, so that `max_seconds` can abort the call, and the caller's abort can wait for counts. */
function takeControl(carried: Carried, args: FetchArguments): Undo {
  const { observer } = carried
  const controller = new AbortController()
  args.copy({ signal: controller.signal })
  observer.onDeadline((error) => {
    carried.refusal = error
    controller.abort(error)
  })
  return onAbort(args.signal, () => afterReadingOn(observer, () => controller.abort(args.signal?.reason)))
}

function parseUrl(target: string): URL | undefined {
  try {
    return new URL(target, globalThis.location?.href)
  } catch {
    return undefined
  }
}
