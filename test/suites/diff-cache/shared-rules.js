import { test } from 'vitest'
import { post } from './client.js'

const { FORMAT, STAMP, UNMARKED } = process.env
const RULES = 'Returns are free within thirty days. '.repeat(600)

const SENDERS = {
  anthropic(name, text, question) {
    const system = [{ type: 'text', text, cache_control: UNMARKED ? undefined : { type: 'ephemeral' } }]
    return post(`/${name}/-/v1/messages`, { model: 'claude-opus-5', system, messages: [question] })
  },
  chat(name, text, question) {
    const messages = [{ role: 'system', content: text }, question]
    return post(`/${name}/-/v1/chat/completions`, { model: 'gpt-5', messages })
  },
}

test.for(['a', 'b', 'c'])('%s', async (name) => {
  // The offset gives each test a time of its own, however fast they run.
  const stamp = STAMP ? new Date(Date.now() + name.charCodeAt(0) * 1000).toISOString() : ''
  const response = await SENDERS[FORMAT](name, stamp + RULES, { role: 'user', content: `Question ${name}` })
  await response.json()
})
