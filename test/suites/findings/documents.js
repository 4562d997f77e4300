import Anthropic from '@anthropic-ai/sdk'
import { test } from 'vitest'
import { TEXTS } from './texts.js'

const client = new Anthropic({ apiKey: 'dummy-key-0123456789', baseURL: `${process.env.VENDOR}/document/-` })
const SIZES = { system: 1500, shared: 5000, own: 5000, label: 20, question: 100 }

function block(name) {
  const [kind] = name.split(' ')
  const marker = process.env.MARKED.includes(kind) ? { cache_control: { type: 'ephemeral' } } : {}
  return { type: 'text', text: TEXTS.prose(name, SIZES[kind]), ...marker }
}

for (const [at, names] of JSON.parse(process.env.PROMPTS).entries()) {
  test(`question ${at}`, async () => {
    const messages = [{ role: 'user', content: [...names, `question ${at}`].map(block) }]
    await client.messages.create({ model: 'claude-opus-5', max_tokens: 4000, system: [block('system')], messages })
  })
}
