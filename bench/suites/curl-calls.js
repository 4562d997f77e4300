import { execFileSync } from 'node:child_process'
import { test } from 'vitest'

const { MODEL_URL, CALLS } = process.env
const body = JSON.stringify({ model: 'gpt-5', messages: [{ role: 'user', content: 'Can I return this?' }] })

// One process makes them all, since curl takes the brackets for a range.
test('calls', { timeout: 0 }, () => {
  execFileSync('curl', ['-sS', '--fail', `${MODEL_URL}/chat/completions?n=[1-${CALLS}]`, '-d', body], {
    stdio: 'ignore',
  })
})
