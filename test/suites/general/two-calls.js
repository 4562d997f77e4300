import { test } from 'vitest'
import { ask } from './client.js'

test('a', async () => {
  await ask('first')
  await ask('second')
})
