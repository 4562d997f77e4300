import { isObject, type Json, object, objects, text, tryParse } from '../basics/json.js'

/** A failure of a call that says nothing about the request. */
export interface Fault {
  blame: 'vendor' | 'account'
  /** The HTTP status, or a few words. */
  name: string
  /** A mock or a server of the suite's own gave it, so the test meant it. */
  isStaged?: boolean
}

/** How vendors say that an account cannot pay or has no valid key, under a status that does not. */
const ACCOUNT_PHRASES = [
  // Anthropic, with a 400
  'credit balance is too low',
  'reached your specified .*usage limit',
  'billing_error',
  // OpenAI and those that copy it, with a 400, a 429 or an event of a stream
  'insufficient.(user.)?(quota|balance|credit|funds)',
  'billing.(hard.limit|not.active)',
  'exceeded_current_quota',
  // Google, with a 400 or a 429. Its ordinary rate limits mention billing too.
  'enable billing',
  'credits are depleted',
  'api.key.(not valid|invalid|expired)',
  // xAI, Groq, and Fireworks with a 412
  'incorrect api key',
  'spend(ing)?.(limit|cap)',
  'blocked_api_access',
  'account .*is suspended',
  // LiteLLM, Alibaba and Zhipu
  'budget.(has been.)?exceeded',
  'arrearage',
  '余额不足',
]
const ACCOUNT_WORDS = new RegExp(ACCOUNT_PHRASES.join('|'), 'i')
/** Past its first sentences, a message may quote the request. */
const MESSAGE_OPENING = 300

/** Whether an HTTP status blames the vendor or the account, and not the request. Groq's 498 is a lack of capacity. */
export const isVendorFault = (status: number): boolean =>
  [401, 402, 403, 408, 429, 498].includes(status) || status >= 500

/** Whether a fault's `name` means a rejected key, which a test may have sent on purpose. */
export const isBadKey = (name: string): boolean => name === '401' || name === '403'

/** The fault behind a status that is no success, unless the request itself is to blame. `body` is the error's. */
export function faultOf(status: number, body = ''): Fault | undefined {
  const name = String(status)
  // Gemini's streams put their error in a list.
  const [payload] = [tryParse(body)].flat()
  const error = isObject(payload) ? (errorIn(payload) ?? payload) : body
  if ([401, 402, 403].includes(status) || (status < 500 && blamesAccount(error))) return { blame: 'account', name }
  return isVendorFault(status) ? { blame: 'vendor', name } : undefined
}

function blamesAccount(error: unknown): boolean {
  const { code, type, message, detail } = fieldsOf(error)
  const words = [code, type, message ?? detail].flatMap((field) => text(field)?.slice(0, MESSAGE_OPENING) ?? [])
  return Number(code) === 402 || ACCOUNT_WORDS.test(words.join('\n'))
}

const fieldsOf = (error: unknown): Json => (isObject(error) ? error : { message: error })

// These win, because OpenAI files some of them under `invalid_request_error`.
const VENDOR_WORDS = /overload|rate.?limit|quota|billing|time.?out|unavailable|api.?key/i
const REQUEST_WORDS =
  /invalid|validation|bad.?request|policy|filter|safety|moderation|context|too.(large|small|long)|unsupported|not.?found|image|tool/i

/**
 * Who is to blame for an error in a body or an event that came with a successful status, if there is one.
 * The request was accepted, so the fault is the vendor's unless the error's code blames the request.
 */
export function blameIn(payload: Json): Fault['blame'] | 'request' | undefined {
  const error = errorIn(payload)
  if (!error) return undefined
  const { code, type, status, status_code, statusCode, message } = fieldsOf(error)
  const labels = [code, type, status, status_code, statusCode].filter(isLabel)
  if (labels.length === 0 && text(message) === undefined) return undefined
  if (blamesAccount(error)) return 'account'
  return blamesVendor(labels) ? 'vendor' : 'request'
}

function blamesVendor(labels: unknown[]): boolean {
  const words = labels.join(' ')
  if (VENDOR_WORDS.test(words)) return true
  const httpStatus = labels.map(Number).find((number) => number >= 400 && number < 600)
  if (httpStatus !== undefined) return isVendorFault(httpStatus)
  return !REQUEST_WORDS.test(words)
}

const isLabel = (value: unknown): boolean => Boolean(value) && (typeof value === 'string' || typeof value === 'number')

function errorIn(payload: Json): unknown {
  if (payload.error) return payload.error
  // OpenAI's Responses and Mistral's conversations send events that are themselves the error.
  if (payload.type === 'error' || payload.type === 'conversation.response.error') return payload
  const holders = [payload.response, payload.x_groq, payload.delta, objects(payload.choices)[0]]
  return holders.map((holder) => object(holder).error).find(Boolean)
}
