import { test } from 'vitest'
import { ask } from './client.js'

test('a', async () => {
  for (let n = 0; n < 20; n++) await ask()
})
