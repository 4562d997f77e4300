import { test } from 'vitest'
import { ask } from './client.js'

test('done', () => ask())

test('running', { timeout: 20_000 }, async () => {
  await ask()
  await ask('hi', { how: 'hang' })
})
