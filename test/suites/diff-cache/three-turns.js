import { test } from 'vitest'
import { post } from './client.js'

test('chat', async () => {
  const messages = [{ role: 'system', content: 'Returns are free within thirty days. '.repeat(600) }]
  for (const content of ['one', 'two', process.env.LAST]) {
    messages.push({ role: 'user', content })
    const response = await post('/chat/-/v1/chat/completions', { model: 'gpt-5', messages })
    messages.push((await response.json()).choices[0].message)
  }
})
