import { test } from 'vitest'
import { ask, sleep } from './client.js'

test('slow', { timeout: 300 }, async () => {
  await sleep(600)
  await ask()
})

test('next', () => sleep(1500))
