import { test } from 'vitest'
import { post } from './client.js'

const KEY = 'k3y-0f-th3-t3st-1234'

test('a', async () => {
  const messages = [
    { role: 'system', content: 'Hidden rules.' },
    { role: 'user', content: `I am ada@example.com, key ${KEY}` },
  ]
  const headers = { authorization: `Bearer ${KEY}` }
  const response = await post('/v1/chat/completions', { model: 'gpt-5', messages }, { headers })
  const { choices } = await response.json()
  throw new Error(`Bad reply: ${choices[0].message.content}`)
})
