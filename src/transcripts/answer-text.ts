import { inspect, stripVTControlCharacters, types } from 'node:util'
import { object, tryParse } from '../basics/json.js'
import { LIMITS } from '../basics/limits.js'
import { integer } from '../basics/numbers.js'
import type { SavedAnswer } from '../domain/transcripts.js'
import type { Redactor } from '../secrets/redaction.js'
import { withoutPrintedIds, withoutPromptTokens } from '../secrets/token-lists.js'
import type { ModelRequest } from '../wire/request.js'

/** What an execution has said so far. None of it is redacted yet. */
export interface UnsavedAnswer {
  output?: unknown
  reasons?: Map<string, string>
  question?: unknown
  error?: unknown
  /** Each session's latest requests, whose secrets an answer or an error may quote. They are read only if one is saved. */
  requests: Map<object, ModelRequest[]>
}

type RedactorFor = (request?: ModelRequest) => Redactor

/** Vitest cuts the values in a message short, which can leave half a secret that nothing recognises. */
const CUT_WORD = /(?<![^\s'])[^\s']+…/g

/** A copy of any value as text or plain JSON. */
export function snapshot(value: unknown): unknown {
  if (typeof value === 'string') return value
  try {
    return JSON.parse(JSON.stringify(value, asJson)) ?? 'null'
  } catch {
    // It is circular, or JSON has no form for it.
    return inspect(value, { depth: 6 })
  }
}

function asJson(_key: string, value: unknown): unknown {
  if (typeof value === 'bigint' || types.isRegExp(value) || types.isNativeError(value)) return String(value)
  if (types.isMap(value)) return Object.fromEntries(value)
  if (ArrayBuffer.isView(value)) return `(${integer(value.byteLength)} bytes)`
  return types.isSet(value) ? [...value] : value
}

/** An execution's notes as redacted texts within the limit. */
export function answerOf(notes: UnsavedAnswer, failure: string | undefined, redactorFor: RedactorFor): SavedAnswer {
  const redactors = redactorsOf(notes, redactorFor)
  const blank = <T>(value: T): T =>
    redactors.reduce((blanked, redactor) => redactor.keys(redactor.value(blanked)), withoutPromptTokens(value))
  // The parts are redacted together, since one may show a value in another to be a secret.
  const question = notes.question === undefined ? undefined : snapshot(notes.question)
  const compared = failure === undefined ? [] : comparedIn(notes.error)
  const withSecrets = [question, notes.output, ...compared].filter((part) => blank(part) !== part)
  let message = failure && stripVTControlCharacters(wholeMessage(failure, notes.error))
  if (withSecrets.length > 0) message = message?.replace(CUT_WORD, '…')
  // Text is cut only once it is redacted, or half a secret could remain.
  const textOf = (value: unknown) => (value === undefined ? undefined : withinLimit(asText(blank(value))))
  const reasons = [...(notes.reasons ?? [])].map(([score, reason]) => [score, textOf(reason)])
  return {
    question: textOf(question),
    output: textOf(notes.output),
    reasons: reasons.length > 0 ? Object.fromEntries(reasons) : undefined,
    failure: textOf(message),
    expected: textOf(compared[0]),
    actual: textOf(compared[1]),
  }
}

/** One for each session, since each may have a key of its own. All know what any request showed to be secret. */
function redactorsOf({ requests }: UnsavedAnswer, redactorFor: RedactorFor): Redactor[] {
  const sessions = [...requests.values()]
  for (const request of sessions.flat()) if (request.body) redactorFor(request).value(tryParse(request.body))
  const redactors = sessions.length > 0 ? sessions.map((own) => redactorFor(own.at(-1))) : [redactorFor()]
  for (const redactor of redactors) redactor.expectError()
  return redactors
}

/** The journal has only the start of a long message, which may end within a secret. */
function wholeMessage(start: string, error: unknown): string {
  const { message } = object(error)
  return typeof message === 'string' && message.startsWith(start) ? message : start
}

/** The expected and the actual value of an assertion such as `toEqual`. */
function comparedIn(error: unknown): unknown[] {
  const { showDiff, diff, expected, actual } = object(error)
  const isComparison = diff || showDiff || (showDiff === undefined && expected !== undefined && actual !== undefined)
  return isComparison ? [expected, actual].map(snapshot) : []
}

const asText = (value: unknown): string =>
  typeof value === 'string' ? withoutPrintedIds(value) : JSON.stringify(value, null, 2)

function withinLimit(text: string): string {
  const over = text.length - LIMITS.answerCharacters
  if (over <= 0) return text
  return `${text.slice(0, LIMITS.answerCharacters).toWellFormed()}\n[${integer(over)} more characters were not saved]`
}
