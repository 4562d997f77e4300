import Anthropic from '@anthropic-ai/sdk'
import OpenAI from 'openai'
import { test } from 'vitest'
import { VENDOR } from './client.js'
import { TEXTS } from './texts.js'

const openai = new OpenAI({ apiKey: 'dummy', baseURL: `${VENDOR}/v1` })
const anthropic = new Anthropic({ apiKey: 'dummy', baseURL: VENDOR })

const CLIENTS = {
  chat: (content, message) =>
    openai.chat.completions.create({ model: 'tiny', max_tokens: 4, messages: [{ role: 'system', content }, message] }),
  responses: (instructions, message) =>
    openai.responses.create({ model: 'tiny', max_output_tokens: 16, instructions, input: [message] }),
  messages: (system, message) =>
    anthropic.messages.create({ model: 'tiny', max_tokens: 4, system, messages: [message] }),
}

for (const [client, send] of Object.entries(CLIENTS)) {
  for (const kind of ['changed', 'unchanged']) {
    test(`${client} ${kind}`, { timeout: 0 }, async () => {
      for (const minute of [1, 2, 3]) {
        const time = kind === 'changed' ? `It is 10:0${minute}. ` : ''
        await send(time + TEXTS.prose(client + kind, 200), { role: 'user', content: `Question ${minute}` })
      }
    })
  }
}
