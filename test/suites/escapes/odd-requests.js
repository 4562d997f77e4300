import { Readable } from 'node:stream'
import { request } from 'undici'
import { test } from 'vitest'
import { post, VENDOR } from './client.js'

const text = '{"model":"gpt-5","input":"x"}'

test('a body of bytes', () =>
  request(`${VENDOR}/a/openai/responses`, { method: 'POST', body: new TextEncoder().encode(text) }))

test('a streamed body', () => request(`${VENDOR}/b/openai/responses`, { method: 'POST', body: Readable.from([text]) }))

test('an escaped colon', () => post('/v1beta/models/gpt-5%3AgenerateContent', { contents: [] }))
