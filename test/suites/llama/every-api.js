import Anthropic from '@anthropic-ai/sdk'
import OpenAI from 'openai'
import { test } from 'vitest'
import { post, VENDOR } from './client.js'

const openai = new OpenAI({ apiKey: 'dummy', baseURL: `${VENDOR}/v1` })
const anthropic = new Anthropic({ apiKey: 'dummy', baseURL: VENDOR })

const system = 'You answer questions about returns. '.repeat(5)
const user = (content) => ({ role: 'user', content })
const withUsage = (stream) => ({ stream, stream_options: stream ? { include_usage: true } : undefined })

const APIS = {
  chat: (text, stream) =>
    openai.chat.completions.create({
      messages: [{ role: 'system', content: system }, user(text)],
      max_tokens: 9,
      ...withUsage(stream),
    }),
  completions: (text, stream) =>
    openai.completions.create({ model: 'tiny', prompt: system + text, max_tokens: 7, ...withUsage(stream) }),
  responses: (text, stream) =>
    openai.responses.create({ instructions: system, input: text, max_output_tokens: 8, stream }),
  messages: (text, stream) =>
    anthropic.messages.create({ model: 'tiny', system, messages: [user(text)], max_tokens: 6, stream }),
  async native(text, stream) {
    const response = await post('/completion', { prompt: system + text, n_predict: 5, stream })
    return [await response.text()]
  },
}

for (const [name, call] of Object.entries(APIS)) {
  test(name, { timeout: 60_000 }, async () => {
    await call('Can I return this?', false)
    for await (const _ of await call('Where is my order?', true));
  })
}
