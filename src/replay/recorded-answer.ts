import { tryParse } from '../basics/json.js'
import type { LocalAnswer } from '../wire/request.js'
import { isText } from './answer-events.js'
import type { RecordedResponse } from './recording-file.js'

export function encodeBody(body: Buffer): Pick<RecordedResponse, 'json' | 'lines' | 'base64'> {
  if (!isText(body)) return { base64: body.toString('base64') }
  const text = body.toString()
  const json = tryParse(text)
  return json !== undefined && JSON.stringify(json) === text ? { json } : { lines: text.split('\n') }
}

export function decodeBody({ json, lines, base64 }: RecordedResponse): Buffer {
  if (base64 !== undefined) return Buffer.from(base64, 'base64')
  return Buffer.from(lines?.join('\n') ?? JSON.stringify(json) ?? '')
}

/** Streams come back an event at a time, as they came. */
export function toAnswer({ status, headers, lines, abandoned }: RecordedResponse, body: Buffer): LocalAnswer {
  const boundary = headers['content-type']?.includes('ndjson') ? /(?<=\n)/ : /(?<=\n\r?\n)/
  const events = lines && body.toString().split(boundary)
  const chunks = events?.map((event) => Buffer.from(event)) ?? [body]
  // A recorded 429 is retried as it was, but there is nothing to wait for.
  const impatient = status === 429 || status >= 500 ? { ...headers, 'retry-after-ms': '1' } : headers
  return { status, headers: impatient, chunks: chunks.filter(({ length }) => length > 0), open: abandoned }
}
