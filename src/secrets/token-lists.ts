import { isObject, object } from '../basics/json.js'
import { REDACTED } from './marks.js'
import { checkDepth, forEachLeaf } from './places.js'

// With `logprobs`, an answer spells its text a second time: as tokens, their bytes, their ids and their alternatives.
// Vendors do not line these up with the text reliably, so where the text holds a secret, all of its tokens go.

const LIST_NAMES = '(?:prompt_)?(?:logprobs|token_ids)|logprobsResult|completion_probabilities|token_likelihoods'
const LIST_NAME = new RegExp(`^(?:${LIST_NAMES})$`)
const LIST_IN_JSON = new RegExp(String.raw`"(?:${LIST_NAMES}|tokens)": ?(?:\{|\[(?!\]))`)

/** The fields inside such a list. Any other key is a token, as in the `top_logprobs` of the Completions API. */
const FIELD =
  /^(?:content|refusal|text|text_offset|bytes|id|rank|tok_str|(?:decoded_)?tokens?|token_?ids?|(?:chosen|top)?candidates|(?:top_|token_)?(?:log)?prob(?:s|ability|abilitySum)?|likelihood)$/i
const PROBABILITY = /prob|likelihood/i

/** Rules out most answers without parsing them. */
export const mayHoldTokens = (answer: Buffer): boolean => LIST_IN_JSON.test(answer.toString('latin1'))

function isTokenList(name: string, value: unknown): boolean {
  if (LIST_NAME.test(name)) return true
  if (!Array.isArray(value)) return false
  // llama.cpp streams the ids as `tokens`, asked or not. A test may save a list under any name.
  return name === 'tokens' ? value.every(Number.isInteger) : 'logprob' in object(value[0])
}

/** A JSON value in which `change` has replaced each list of tokens. Parts that stay the same are shared. */
function mapTokenLists(
  value: unknown,
  change: (list: unknown, name: string) => unknown,
  name = '',
  depth = 0,
): unknown {
  if (isTokenList(name, value)) return change(value, name)
  if (typeof value !== 'object' || value === null) return value
  checkDepth(depth)
  const fields = Object.entries(value)
  const changed = fields.map(([key, field]) => {
    const isContext = key === 'context' && contextOf(value)
    return [key, isContext ? change(field, key) : mapTokenLists(field, change, key, depth + 1)] as const
  })
  if (changed.every(([, field], at) => field === fields[at]?.[1])) return value
  return Array.isArray(value) ? changed.map(([, item]) => item) : Object.fromEntries(changed)
}

/** What the tokens of some events spell: the chosen ones, and the alternatives of each rank. */
export function spelledBy(events: readonly unknown[]): string[] {
  const texts = new Map<string, string>()
  const add = (name: string, piece: string) => texts.set(name, (texts.get(name) ?? '') + piece)
  const spell = (list: unknown) => {
    forEachLeaf(list, (leaf, place) => {
      const key = place.at(-1) ?? ''
      // The first number of a place is the token's position in the text.
      if (typeof leaf === 'string') add(place.join('.').replace(/\d+/, ''), leaf)
      else if (place[0] === 'top_logprobs' && !FIELD.test(key)) add('keys', `${key}\n`)
    })
    return list
  }
  for (const event of events) mapTokenLists(event, spell)
  return [...texts.values()]
}

/** A JSON value whose lists of tokens keep only their form and their probabilities. A context stays, since a later request may match by it. */
export const withoutTokens = <T>(value: T): T =>
  mapTokenLists(value, (list, name) => (name === 'context' ? list : blanked(list, name))) as T

/** Without the rest of Ollama's event, a shorter list may as well be the ids of a test's documents. */
const SHORTEST_BARE_CONTEXT = 16

/** Ollama's last event has the whole conversation as ids, which the next request may send back. */
export function contextOf(event: unknown): unknown[] | undefined {
  const { done, context } = object(event)
  if (!Array.isArray(context) || !context.every(Number.isInteger)) return undefined
  return done === true || context.length >= SHORTEST_BARE_CONTEXT ? context : undefined
}

export const mayHoldPromptTokens = (answer: Buffer): boolean =>
  /"(?:context|prompt_\w+)": ?\[/.test(answer.toString('latin1'))

/** An answer without the tokens that spell its prompt. Only the model's tokenizer could tell which of them are a secret's. */
export const withoutPromptTokens = <T>(value: T): T =>
  mapTokenLists(value, (list, name) => (/^(?:context$|prompt_)/.test(name) ? blanked(list, name) : list)) as T

const PRINTED_IDS = new RegExp(
  String.raw`"(?:context|prompt_token_ids)": ?\[(?:\s*\d+,){${SHORTEST_BARE_CONTEXT - 1}}[\s\d,]+`,
  'g',
)

/** The same for an answer that is already text, as Vitest gives the values of a failed assertion. */
export const withoutPrintedIds = (text: string): string => text.replace(PRINTED_IDS, (ids) => ids.replace(/\d+/g, '0'))

function blanked(value: unknown, name: string): unknown {
  if (typeof value === 'string') return REDACTED
  if (typeof value === 'number') return PROBABILITY.test(name) ? value : 0
  if (Array.isArray(value)) return name === 'bytes' ? [] : value.map((item) => blanked(item, name))
  if (!isObject(value)) return value
  const fields = Object.entries(value).map(([key, field], at) => {
    const isToken = !FIELD.test(key) || (name === 'top_logprobs' && Object.values(value).every(Number.isFinite))
    return isToken ? [`${REDACTED} ${at + 1}`, blanked(field, name)] : [key, blanked(field, key)]
  })
  return Object.fromEntries(fields)
}
