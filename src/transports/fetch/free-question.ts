import { elapsed, wallTime } from '../../basics/clock.js'
import { messageOf } from '../../basics/error.js'
import type { Scope } from '../../context/host.js'
import { GLOBAL_JOURNAL } from '../../journal/facts.js'
import type { RecordedAnswer } from '../../replay/player.js'
import type { Recorder } from '../../replay/recorder.js'
import { otherUnits } from '../../wire/formats/other-units.js'
import { refusalAnswer } from '../../wire/refusal.js'
import { isListed, type ModelRequest } from '../../wire/request.js'
import type { Route } from '../../wire/routes.js'
import type { Capture } from '../capture.js'
import { localResponse } from '../local-response.js'
import type { FetchArguments } from './fetch-arguments.js'
import { readFetchBody } from './fetch-body.js'
import { canBeCopied, explainingRejection } from './rejected-key.js'

/** Like a poll, it is recorded and is not billed. */
const FREE: Route = { format: otherUnits, distinctive: false, polls: '' }

/** The scopes in which a question is being sent on, so that a wrapper of ours further in does not record it again. */
const sending = new WeakSet<Scope>()

/** Records or replays a request for moderation or a count of tokens. It is no model call, so the books never see it. */
export async function askFreeQuestion(
  capture: Capture,
  args: FetchArguments,
  send: () => Promise<Response>,
): Promise<Response> {
  const { url, path, header, signal, method } = args
  const { scopes } = capture.host
  const scope = scopes.getStore()
  const { session } = capture.attribute(scope)
  const { execution } = session
  const { recordings, settings, journal } = execution.books
  const isSuitesOwn = capture.servers.isMetered(url.host) || isListed(url.host, settings.mockHosts)
  if (!recordings || isSuitesOwn || journal.name === GLOBAL_JOURNAL || (scope && sending.has(scope))) return send()

  const content = args.init?.body
  const read = typeof content === 'string' ? { body: content } : await readFetchBody(args, true)
  if (signal?.aborted || !read.body) return send()
  const headerNames = () => [...args.headers.keys()]
  const request: ModelRequest = { route: FREE, method, host: url.host, path, header, headerNames, ...read }
  const identity = execution.identity()
  let answer: RecordedAnswer | undefined
  try {
    if (settings.mode !== 'record') answer = recordings.find(identity, request, () => false)
  } catch (error) {
    return localResponse(refusalAnswer(`quickstarted: ${messageOf(error)}`), url)
  }
  if (answer) {
    await answer.due
    if (!answer.isInRealTime) execution.noteReplayed(session, answer.times)
    return localResponse(answer, url, signal)
  }

  const inner = { ...scope }
  sending.add(inner)
  if (settings.mode !== 'replay') return recording(recordings.record(identity, request), () => scopes.run(inner, send))
  const explainMiss = () => `${recordings.describeMiss(identity, request)}\nThe mode auto records it.`
  return explainingRejection(capture, args, scopes.run(inner, send), explainMiss)
}

/** Only an answer is recorded. Clients shrug off a failure here, and it must not keep a test's calls from being saved. */
async function recording(recorder: Recorder | undefined, send: () => Promise<Response>): Promise<Response> {
  const sentAt = wallTime()
  try {
    const response = await send()
    if (!canBeCopied(response) || !response.ok) return response
    const body = await response.clone().arrayBuffer()
    const duration_ms = elapsed(sentAt, wallTime())
    recorder?.respond(response.status, (name) => response.headers.get(name) ?? undefined)
    recorder?.write(new Uint8Array(body))
    recorder?.end('complete', { first_byte_ms: duration_ms, duration_ms }, undefined)
    return response
  } finally {
    // This does nothing to one that has ended.
    recorder?.dismiss()
  }
}
