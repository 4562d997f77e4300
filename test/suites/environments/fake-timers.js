import { beforeEach, test, vi } from 'vitest'
import { ask, limits } from './client.js'

beforeEach(() => void vi.useFakeTimers())

test('timed', async () => {
  await ask('hi', { how: 'slow' })
  vi.advanceTimersByTime(1e7)
})

test('stopped', limits({ max_seconds: 0.5 }), () => ask('hi', { how: 'hang' }))
