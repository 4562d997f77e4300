import OpenAI from 'openai'
import { expect, test } from 'vitest'
import { limits, post, VENDOR } from './client.js'

function create(how, more) {
  const openai = new OpenAI({ apiKey: 'dummy', baseURL: VENDOR + how })
  return openai.chat.completions.create({ model: 'gpt-5', messages: [], ...more })
}

test('retried', () => create('/flaky'))

test('abandoned', async () => {
  for await (const _ of await create('/stall', { stream: true })) break
})

test('own route', limits({ max_turns: 0 }), async () => {
  expect((await post('/400/messages', { text: 'hello' })).status).toBe(400)
})
