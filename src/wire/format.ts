import { type Json, text } from '../basics/json.js'
import type { RawRecord } from '../domain/raw.js'
import type { Tokens } from '../domain/schema.js'
import { addTokens } from '../domain/tokens.js'

/** What one model used in a call. It names its model only if that may differ from the answer's. */
export type ModelUsage = Omit<RawRecord, 'model' | 'requested_model' | 'origin'> & { model?: string }

/** A charge that no rate can express. */
export interface OtherCharge {
  name: string
  /** The four counters may fall short of what the call used, and not only the estimate of what it cost. */
  hidesTokens: boolean
}

/** What is known so far about the answer to a call. */
export interface Answer {
  usage: ModelUsage[]
  model?: string
  id?: string
  /** It has the vendor's shape, and is not just some JSON on a similar route. */
  recognised?: boolean
  /** The vendor has said all that it will about usage. */
  final?: boolean
  /** Its last event has come, at which the vendor's SDK leaves a stream without reading to its end. */
  isOver?: boolean
  /** The work goes on in the background, and a later request fetches its usage. */
  queued?: boolean
  /** The model has stopped generating, although the usage may still follow. */
  modelFinished?: boolean
  /** Why the model stopped, in the vendor's own word. */
  finishReason?: string
  /** The names of the tools that it called, in order. */
  toolCalls?: string[]
  /** The same names by call id, where the next request may give only the id. */
  toolNamesById?: Map<string, string>
  /** Charges that the answer showed outside its usage, in whichever event, by name. */
  charges?: Map<string, OtherCharge>
  /** No model ran, so counts of zero are true. */
  idle?: boolean
}

export type Header = (name: string) => string | undefined

/** One wire format. */
export interface Format {
  name: string
  /**
   * Past a stream's opening, only events whose text matches this are parsed. It needs the `g` flag.
   * Its first group, if any, marks a snapshot, which the next snapshot makes needless.
   */
  marks: RegExp
  /** Each line of the body is the answer to a call of its own, so one that is no JSON is read as an empty answer. */
  holdsManyAnswers?: boolean
  /** Gives a function that updates `answer` from a whole JSON body or from each event of a stream. */
  reader(answer: Answer, header: Header): (payload: Json) => void
}

/** For vendors whose prompt count contains the cached tokens. */
export function splitPrompt(
  prompt: number | null,
  output: number | null,
  write: number | null,
  read: number | null,
): Tokens {
  // A cached count above the prompt count cannot be a part of it.
  const tokens = { input: prompt, output, cache_write: write, cache_read: read }
  if (prompt === null || (read ?? 0) > prompt) return tokens
  const writtenInside = write !== null && write <= prompt ? write : 0
  return { ...tokens, input: Math.max(0, prompt - (read ?? 0) - writtenInside) }
}

/** The tokens of two parts of one call. If a part lacks its input or output, so does the sum. */
export function addParts(a: Tokens, b: Tokens): Tokens {
  const sum = addTokens(a, b)
  if (a.input === null || b.input === null) sum.input = null
  if (a.output === null || b.output === null) sum.output = null
  return sum
}

/** For vendors that have no prompt cache to bill. */
export const uncached = (input: number | null, output: number | null): ModelUsage => ({
  tokens: { input, output, cache_write: null, cache_read: null },
  counts_complete: true,
})

/** Notes why the model stopped, if it has. */
export function noteFinish(answer: Answer, reason: unknown): void {
  const word = text(reason)
  if (word === undefined) return
  answer.finishReason = word
  answer.modelFinished = true
}

export function noteCharges(answer: Answer, charges: OtherCharge[]): void {
  for (const charge of charges) {
    answer.charges ??= new Map()
    answer.charges.set(charge.name, charge)
  }
}

export function noteToolCall(answer: Answer, name: unknown, id?: unknown): void {
  const tool = text(name)
  if (tool === undefined) return
  answer.toolCalls ??= []
  answer.toolCalls.push(tool)
  if (typeof id !== 'string') return
  answer.toolNamesById ??= new Map()
  answer.toolNamesById.set(id, tool)
}
