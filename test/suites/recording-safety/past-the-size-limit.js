import { test } from 'vitest'
import { ask } from './client.js'

test('a', { timeout: 100_000 }, async () => {
  for (let call = 0; call < 27; call++) await ask(' '.repeat(1e7))
})
