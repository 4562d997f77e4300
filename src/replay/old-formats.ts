import * as z from 'zod/mini'
import { editsToFill, REDACTED } from '../secrets/marks.js'
import { mapLeaves } from '../secrets/places.js'
import { Redactor, type SeenSecrets } from '../secrets/redaction.js'
import { FIFTH_EDITION, FIRST_EDITION } from '../secrets/rules/editions.js'
import { type Editor, editAnswer } from './answers/answer-text.js'
import { blankedAnswer, withoutLostContext, withPromptTokensBlanked } from './answers/blanked-answer.js'
import { editBody, encodeBody } from './answers/recorded-answer.js'
import type { ReplayContext } from './context.js'
import {
  type Exchange,
  executionHead,
  folders,
  heading,
  type RecordedBody,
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

/** An old answer replays as it was stored, with any secret that today's rules blank, until its file is written again. */
export const answerAsStored = (answer: RecordedBody): RecordedBody => wholeAnswers.get(answer) ?? answer

/** The recording as today's recorder would have made it, as far as it holds what that needs. */
export function upToDate(recording: Recording | OldRecording, context: ReplayContext): Recording {
  if (!isOld(recording)) return recording
  const { format_version: _, executions, ...rest } = recording
  return { ...rest, executions: executions.map((each) => ({ ...each, exchanges: migrated(each.exchanges, context) })) }
}

function migrated(exchanges: readonly OldExchange[], context: ReplayContext): Exchange[] {
  const [reader, storer] = [new RequestReader(context), new BodyStorer()]
  const seen: SeenSecrets = new Map()
  const lost = new Set<string>()
  return exchanges.map((exchange) => {
    const { recorded_at, response } = exchange
    const request = { ...exchange.request, body: withoutLostContext(lost, exchange.request.body) }
    const { body, values } = withMadeUpValues(request.body)
    for (const value of values) seen.set(value, FIRST_EDITION)
    const redactor = new Redactor(context.redact, undefined, seen)
    const blanked = redactor.value(body)
    // Where something was blanked the text is lost, so all that can be compared is what today's redactor leaves.
    const wasBlanked = JSON.stringify(request.body)?.includes(REDACTED)
    const folders = foldersOf(exchange, context)
    const read = reader.readRecorded(wasBlanked ? blanked : redactor.forMatching(request.body), folders)

    const { json, lines, base64, ...head } = response
    const type = head.headers['content-type'] ?? ''
    const bytes =
      base64 === undefined
        ? Buffer.from(lines?.join('\n') ?? JSON.stringify(json) ?? '')
        : Buffer.from(base64, 'base64')
    const filled = editAnswer(bytes, type, (text) => editsToFill(text, [values]))
    const withoutIds = (stored: RecordedBody) => withPromptTokensBlanked(stored, type, redactor, lost)
    const answer = { ...head, ...withoutIds(blankedAnswer(filled, type, redactor, lost)) }
    // The fifth edition counts the parts of a value, which a made-up one lacks, so its numbers would not be the request's.
    const marks: Editor = (text, place) =>
      redactor
        .editsForAnswer(text, place)
        .filter((edit) => edit.text !== REDACTED && seen.get(text.slice(edit.start, edit.end)) !== FIFTH_EDITION)
    // The next request has zeros for its context, so this answer must give them too.
    wholeAnswers.set(answer, withoutIds(editBody(encodeBody(filled, type), type, marks)))
    return {
      from_format: recorded_at === undefined ? 1 : 2,
      recorded_at,
      folders,
      request: {
        ...request,
        path: redactor.name(portablePath(request.path)),
        body: storer.store(read, blanked, redactor),
      },
      response: answer,
    }
  })
}

/**
 * Puts a made-up secret in each blank of an old request. An answer refers to its request's secrets by number, and
 * today's redactor finds more of them. With these it numbers them all as it will when the real request comes.
 */
function withMadeUpValues(recorded: unknown): { body: unknown; values: string[] } {
  const byLabel = new Map<string, string>()
  const valueAfter = (label: string) =>
    byLabel.get(label) ?? byLabel.set(label, `madeUp${byLabel.size}x7q2k9w4m`).get(label)
  const body = mapLeaves(recorded, (leaf, place) => {
    if (typeof leaf !== 'string' || !leaf.includes(REDACTED)) return leaf
    return leaf.replace(/(.{0,30}?)\[redacted\]/g, (_, before) => before + valueAfter(before || place.join()))
  })
  return { body, values: [...byLabel.values()] }
}

/** Digests are made with this machine's folders marked too, so the exchange must list those that it names. */
function foldersOf({ request, folders }: OldExchange, { finder }: ReplayContext): Folders {
  const here = Object.entries(finder.foldersIn(request.body)).filter(([, kind]) => !folders || kind !== 'scratch')
  return { ...Object.fromEntries(here), ...folders }
}
