// The waits give a runtime that was not stopped the time to call.
import { afterAll, test } from 'vitest'
import { sleep } from './client.js'
import { TRACKED } from './sdks.js'

afterAll(() => sleep(2000))

test('a', async ({ usage }) => {
  try {
    await TRACKED[process.env.SDK](usage, 'go')
  } finally {
    await sleep(3000)
  }
})
