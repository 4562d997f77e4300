import { test } from 'vitest'
import { ask } from './client.js'

test('a', async () => {
  await ask()
  await ask('x', { how: '400' }).catch(() => {})
})
