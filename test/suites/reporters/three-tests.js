import { ab } from 'quickstarted/test'
import { expect, test } from 'vitest'
import { ask } from './client.js'

test('asks', () => ask())

test('silent', () => {})

ab('sides', { sides: { good: true, bad: false }, minPassRate: 0 }, async (ok) => {
  await ask()
  expect(ok).toBe(true)
})
