import { test } from 'vitest'
import size from './size.json'

// Conversations in turns of 500 bytes, each sent with all before it.
for (let n = 0; n < size.tests; n++) {
  test(`case ${n}`, { timeout: 0 }, async () => {
    const messages = [{ role: 'system', content: 'Be kind. '.repeat(1000) }]
    for (let turn = 0; turn < size.turns; turn++) {
      messages.push({ role: 'user', content: `${n} ${turn}${'Can I return this? '.repeat(25)}` })
      const body = JSON.stringify({ model: 'gpt-5', messages })
      const response = await fetch(`${size.vendor}/v1/chat/completions`, { method: 'POST', body })
      messages.push((await response.json()).choices[0].message)
    }
  })
}
