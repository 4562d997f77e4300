import { isUtf8 } from 'node:buffer'
import { crc32 } from 'node:zlib'
import { object, tryParse } from '../basics/json.js'

/** One event of a stream, or a whole body. */
export interface AnswerEvent {
  /** As it came. */
  source: Buffer | string
  value: unknown
  /** The same event with another value. */
  encode(value: unknown): Buffer | string
}

export const isText = (body: Buffer): boolean => !body.includes(0) && isUtf8(body)

/** Takes an answer apart, whatever its framing. Each event is parsed only when it is reached. */
export function eventsOf(body: Buffer, contentType: string): Iterable<AnswerEvent> {
  if (contentType.includes('amazon.eventstream')) return amazonEvents(body)
  if (!isText(body)) return []
  const text = body.toString()
  const whole = tryParse(text)
  if (whole === undefined) return lineEvents(text)
  return Array.isArray(whole) ? listEvents(whole) : [jsonEvent(body, whole)]
}

const jsonEvent = (source: Buffer | string, value: unknown, before = '', after = ''): AnswerEvent => ({
  source,
  value,
  encode: (edited) => before + JSON.stringify(edited) + after,
})

/** Without `alt=sse`, Gemini streams one JSON list. */
function listEvents(items: unknown[]): AnswerEvent[] {
  return items.map((value, index) => {
    const before = index === 0 ? '[' : ','
    const after = index === items.length - 1 ? ']' : ''
    const encode = (edited: unknown) => before + JSON.stringify(edited) + after
    return {
      value,
      encode,
      get source() {
        return encode(value)
      },
    }
  })
}

function* lineEvents(text: string): Generator<AnswerEvent> {
  for (let start = 0; start < text.length; ) {
    const end = text.indexOf('\n', start) + 1 || text.length
    yield lineEvent(text.slice(start, end))
    start = end
  }
}

function lineEvent(line: string): AnswerEvent {
  const content = line.trimEnd()
  const field = /^data: ?/.exec(content)?.[0] ?? ''
  const value = content[field.length] === '{' ? tryParse(content.slice(field.length)) : undefined
  if (value !== undefined) return jsonEvent(line, value, field, line.slice(content.length))
  return { source: line, value: line, encode: String }
}

// A frame: total length, header length and a checksum; the headers; the payload; another checksum.
const PRELUDE_BYTES = 12
const CHECKSUM_BYTES = 4

function* amazonEvents(body: Buffer): Generator<AnswerEvent> {
  let rest = body
  while (rest.length >= PRELUDE_BYTES) {
    const length = rest.readUInt32BE(0)
    if (length < PRELUDE_BYTES + CHECKSUM_BYTES || length > rest.length) break
    yield amazonEvent(rest.subarray(0, length))
    rest = rest.subarray(length)
  }
  yield jsonEvent(rest, undefined)
}

function amazonEvent(bytes: Buffer): AnswerEvent {
  const head = bytes.subarray(0, PRELUDE_BYTES + bytes.readUInt32BE(4))
  const payload = tryParse(bytes.toString('utf8', head.length, bytes.length - CHECKSUM_BYTES))
  // InvokeModel wraps the model's own event in base64.
  const wrapped = object(payload).bytes
  const value = typeof wrapped === 'string' ? tryParse(Buffer.from(wrapped, 'base64').toString()) : payload
  const encode = (edited: unknown) => {
    let json = JSON.stringify(edited)
    if (typeof wrapped === 'string') json = JSON.stringify({ bytes: Buffer.from(json).toString('base64') })
    const frame = Buffer.concat([head, Buffer.from(json), Buffer.alloc(CHECKSUM_BYTES)])
    frame.writeUInt32BE(frame.length, 0)
    frame.writeUInt32BE(crc32(frame.subarray(0, 8)), 8)
    frame.writeUInt32BE(crc32(frame.subarray(0, -CHECKSUM_BYTES)), frame.length - CHECKSUM_BYTES)
    return frame
  }
  return { source: bytes, value, encode }
}
