import { test } from 'vitest'
import { ask, sleep } from './client.js'

test('a', { timeout: 0 }, async () => {
  for (let n = 0; n < 200; n++) {
    await ask()
    await sleep(20)
  }
})
