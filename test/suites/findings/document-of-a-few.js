import Anthropic from '@anthropic-ai/sdk'
import { test } from 'vitest'
import { TEXTS } from './texts.js'

const client = new Anthropic({ apiKey: 'dummy-key-0123456789', baseURL: `${process.env.VENDOR}/document/-` })

function block(name, size) {
  const marker = process.env.MARKED.includes(name) ? { cache_control: { type: 'ephemeral' } } : {}
  return { type: 'text', text: TEXTS.prose(name, size), ...marker }
}

test.for([0, 1, 2, 3, 4, 5, 6, 7, 8, 9])('question %i', async (at) => {
  const content = [...(at < 4 ? [block('document', 20_000)] : []), block(`question ${at}`, 100)]
  const messages = [{ role: 'user', content }]
  await client.messages.create({ model: 'claude-opus-5', max_tokens: 4000, system: [block('system', 600)], messages })
})
