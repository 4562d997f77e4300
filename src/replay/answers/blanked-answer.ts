import { object } from '../../basics/json.js'
import { type Edit, joinSpans, type TextSpan } from '../../secrets/edits.js'
import { KnownValues } from '../../secrets/known-values.js'
import { REDACTED } from '../../secrets/marks.js'
import { mapLeaves } from '../../secrets/places.js'
import type { Redactor } from '../../secrets/redaction.js'
import {
  contextOf,
  mayHoldPromptTokens,
  mayHoldTokens,
  withoutPromptTokens,
  withoutTokens,
} from '../../secrets/token-lists.js'
import type { RecordedBody } from '../recording-schema.js'
import { mapEvents } from './answer-events.js'
import { type Editor, STREAMED } from './answer-text.js'
import { decodeBody, editBody, encodeBody } from './recorded-answer.js'

/** A value that was blanked in an answer is blanked in later requests and answers too, unless it is short enough to be any word. */
const SHORTEST_LOST = 8

/** An answer as a recording holds it. The secrets that replay cannot give back are added to `lost`. */
export function blankedAnswer(
  bytes: Buffer,
  contentType: string,
  redactor: Redactor,
  lost = new Set<string>(),
): RecordedBody {
  let saysSecret = false
  let lostBefore = indexOf(lost)
  const editor: Editor = (text, place) => {
    const edits = withBlanks(redactor.editsForAnswer(text, place), lostBefore.spansIn(text))
    for (const { start, end, text: mark } of edits) {
      if (mark === REDACTED && end - start >= SHORTEST_LOST) lost.add(text.slice(start, end))
      // Lists of tokens spell only what the model wrote, so a secret in an echo of the request does not spoil them.
      saysSecret ||= STREAMED.test(place.at(-1) ?? '')
    }
    return edits
  }
  const [original, known] = [encodeBody(bytes, contentType), lost.size]
  let body = editBody(original, contentType, editor)
  if (lost.size > known) {
    // The same answer may use the value elsewhere, without the label that gave it away.
    lostBefore = indexOf(lost)
    body = editBody(original, contentType, editor)
  }
  if (!mayHoldTokens(bytes) || !(saysSecret || spellsSecret(bytes, contentType, redactor))) return body
  return encodeBody(mapEvents(decodeBody(body), contentType, withoutTokens), contentType)
}

function indexOf(lost: ReadonlySet<string>): KnownValues {
  const index = new KnownValues()
  for (const value of lost) index.add(value)
  return index
}

/** A span that overlaps an edit makes one plain blank with it, unless the edit covers it already. */
function withBlanks(edits: Edit[], spans: TextSpan[]): Edit[] {
  if (spans.length === 0) return edits
  const marks = new Map(edits.map(({ start, end, text }) => [`${start} ${end}`, text]))
  return joinSpans([...edits, ...spans]).map((span) => ({
    ...span,
    text: marks.get(`${span.start} ${span.end}`) ?? REDACTED,
  }))
}

/** Tokens can hold what the text does not: a stop sequence, reasoning that was cut, or a word that was not chosen. */
function spellsSecret(bytes: Buffer, contentType: string, redactor: Redactor): boolean {
  const events: unknown[] = []
  mapEvents(bytes, contentType, (event) => {
    events.push(event)
    return event
  })
  return redactor.isSpelledBy(events)
}

/** A stored answer without the tokens of its prompt, once a secret was met. A context that is blanked is added to `lost`. */
export function withPromptTokensBlanked(
  body: RecordedBody,
  contentType: string,
  redactor: Redactor,
  lost: Set<string>,
): RecordedBody {
  if (!redactor.hasMetSecret && lost.size === 0) return body
  const stored = decodeBody(body)
  if (!mayHoldPromptTokens(stored)) return body
  const bytes = mapEvents(stored, contentType, (event) => {
    const context = contextOf(event)
    if (context?.length) lost.add(JSON.stringify(context))
    return withoutPromptTokens(event)
  })
  return encodeBody(bytes, contentType)
}

/** A request with zeros for a context that replay gives as zeros. A long conversation may send only its end back. */
export function withoutLostContext(lost: ReadonlySet<string>, body: unknown): unknown {
  const { context } = object(body)
  if (!Array.isArray(context)) return body
  const ids = context.join()
  const isLost = [...lost].some((whole) => whole === `[${ids}]` || whole.endsWith(`,${ids}]`))
  return isLost ? { ...object(body), context: context.map(() => 0) } : body
}

export function withoutLost(lost: ReadonlySet<string>, body: unknown): unknown {
  if (lost.size === 0) return body
  return mapLeaves(withoutLostContext(lost, body), (leaf) =>
    typeof leaf === 'string' ? [...lost].reduce((text, secret) => text.replaceAll(secret, REDACTED), leaf) : leaf,
  )
}
