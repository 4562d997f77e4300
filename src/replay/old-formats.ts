import * as z from 'zod/mini'
import { MissedSecrets } from '../secrets/missed-secrets.js'
import { editsToLabel } from '../secrets/old-rules/old-marks.js'
import type { Redactor } from '../secrets/redaction.js'
import { editAnswer } from './answers/answer-text.js'
import { blankedAnswer, withoutLost, withoutLostContext, withPromptTokensBlanked } from './answers/blanked-answer.js'
import { editBody, encodeBody } from './answers/recorded-answer.js'
import type { ReplayContext } from './context.js'
import {
  type Exchange,
  executionHead,
  folders,
  heading,
  type RecordedBody,
  type RecordedRequest,
  type RecordedResponse,
  type Recording,
  request,
  responseHead,
} from './recording-schema.js'
import type { Folders } from './requests/folders.js'
import { portablePath } from './requests/portable-path.js'
import { RequestReader } from './requests/request-reader.js'
import { BodyStorer } from './requests/stored-body.js'

// Formats 1 and 2 held every request whole. Format 1 had no `recorded_at`, no `folders` and no request headers.

const oldExchange = z.object({
  recorded_at: z.optional(z.string()),
  folders: z.optional(folders),
  request,
  response: z.extend(responseHead, {
    json: z.optional(z.unknown()),
    lines: z.optional(z.array(z.string())),
    base64: z.optional(z.string()),
  }),
})

export const oldRecording = z.extend(heading, {
  format_version: z.literal([1, 2]),
  executions: z.array(z.extend(executionHead, { exchanges: z.array(oldExchange) })),
})

export type OldRecording = z.infer<typeof oldRecording>
type OldExchange = z.infer<typeof oldExchange>

export const isOld = (recording: Recording | OldRecording): recording is OldRecording => 'format_version' in recording

const wholeAnswers = new WeakMap<RecordedBody, RecordedBody>()
const wholeRequests = new WeakMap<RecordedRequest, RecordedRequest>()

/** An old answer replays as it was stored, with any secret that today's rules blank, until its file is written again. */
export const answerAsStored = (answer: RecordedBody): RecordedBody => wholeAnswers.get(answer) ?? answer

/** Until then, a later request sends such a secret back, and not the blank that the rewritten answer will have. */
export const requestAsStored = (request: RecordedRequest): RecordedRequest => wholeRequests.get(request) ?? request

/** The recording as today's recorder would have made it, as far as it holds what that needs. */
export function upToDate(recording: Recording | OldRecording, context: ReplayContext): Recording {
  if (!isOld(recording)) return recording
  const { format_version: _, executions, ...rest } = recording
  return { ...rest, executions: executions.map((each) => ({ ...each, exchanges: migrated(each.exchanges, context) })) }
}

function migrated(exchanges: readonly OldExchange[], context: ReplayContext): Exchange[] {
  const lost = new Set<string>()
  const rewriter = new RequestMigrator(context)
  const all = exchanges.map((exchange) => {
    const { recorded_at, request: old } = exchange
    const folders = foldersOf(exchange, context)
    const whole = { ...old, body: withoutLostContext(lost, old.body) }
    const { request, redactor } = rewriter.migrate({ ...old, body: withoutLost(lost, old.body) }, folders)
    const response = migratedResponse(exchange.response, redactor, lost)
    return { whole, recorded_at, folders, request, response }
  })
  // Unless an answer lost a secret, each request is the same before and after a rewrite.
  const keeper = lost.size > 0 ? new RequestMigrator(context) : undefined
  return all.map(({ whole, ...exchange }) => {
    if (keeper) wholeRequests.set(exchange.request, keeper.migrate(whole, exchange.folders).request)
    return { from_format: exchange.recorded_at === undefined ? 1 : 2, ...exchange }
  })
}

/** Stores the old requests of one execution as format 3 does, with digests of the text that the old rules left. */
class RequestMigrator {
  private readonly reader: RequestReader
  private readonly storer = new BodyStorer()
  private readonly missed: MissedSecrets

  constructor(context: ReplayContext) {
    this.reader = new RequestReader(context)
    this.missed = new MissedSecrets(context.redact)
  }

  migrate(old: RecordedRequest, folders: Folders): { request: RecordedRequest; redactor: Redactor } {
    const { blanked, redactor } = this.missed.read(old.body)
    const read = this.reader.readRecorded(redactor.forMatching(old.body), folders)
    const body = this.storer.store(read, blanked, redactor)
    return { request: { ...old, path: redactor.name(portablePath(old.path)), body }, redactor }
  }
}

function migratedResponse(old: OldExchange['response'], redactor: Redactor, lost: Set<string>): RecordedResponse {
  const { json, lines, base64, ...head } = old
  const type = head.headers['content-type'] ?? ''
  const bytes =
    base64 === undefined ? Buffer.from(lines?.join('\n') ?? JSON.stringify(json) ?? '') : Buffer.from(base64, 'base64')
  const stored = editAnswer(bytes, type, (text) => editsToLabel(text, 'old'))
  const blanked = editBody(blankedAnswer(stored, type, redactor, lost), type, (text) => editsToLabel(text, 'rewritten'))
  const response = { ...head, ...withPromptTokensBlanked(blanked, type, redactor, lost) }
  // The next request has zeros for its context, so this answer must give them too.
  wholeAnswers.set(response, withPromptTokensBlanked(encodeBody(stored, type), type, redactor, lost))
  return response
}

/** Digests are made with this machine's folders marked too, so the exchange must list those that it names. */
function foldersOf({ request, folders }: OldExchange, { finder }: ReplayContext): Folders {
  const here = Object.entries(finder.foldersIn(request.body)).filter(([, kind]) => !folders || kind !== 'scratch')
  return { ...Object.fromEntries(here), ...folders }
}
