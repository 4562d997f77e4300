import { test } from 'vitest'
import { ask } from './client.js'

test('makes an account, and logs in', async () => {
  const messages = []
  for (const content of ['Make an account', 'Log in', 'Log in again']) {
    messages.push({ role: 'user', content })
    messages.push({ role: 'assistant', content: await ask('', { messages }) })
  }
})
