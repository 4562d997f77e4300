import { test } from 'vitest'
import { call } from './call.js'

test('a', async () => {
  for (let n = 0; n < 20; n++) await call().catch(() => {})
})
