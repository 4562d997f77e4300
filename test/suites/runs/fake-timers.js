import { test, vi } from 'vitest'
import { ask } from './client.js'

test('a', async () => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'Date'] })
  await ask()
})
