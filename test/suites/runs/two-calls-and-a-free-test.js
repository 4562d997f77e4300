import { test } from 'vitest'
import { ask } from './client.js'

test('a', { timeout: 0 }, async () => {
  await ask()
  await ask()
})

test('free', () => {})
