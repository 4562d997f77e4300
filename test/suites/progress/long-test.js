import { test } from 'vitest'
import { ask, sleep } from './client.js'

test('long', async () => {
  await ask()
  await sleep(2500)
})
