import { expect, test, vi } from 'vitest'
import { ask } from './client.js'

test('the first call', async () => {
  vi.useFakeTimers({ now: 0, toFake: ['Date', 'performance', 'setTimeout', 'clearTimeout'] })
  const callers = []
  const { setTimeout: fake } = globalThis
  vi.stubGlobal('setTimeout', (...args) => {
    callers.push(new Error().stack.split('\n')[2])
    return fake(...args)
  })
  await ask()
  expect(callers.filter((caller) => caller.includes('quickstarted/dist'))).toEqual([])
})
