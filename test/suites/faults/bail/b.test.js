import { test } from 'vitest'
import { ask, post } from './client.js'

test('cut off', { timeout: 20_000 }, async ({ signal }) => {
  await ask()
  await post('/hang/v1/messages', { model: 'gpt-5' }, { signal })
})
