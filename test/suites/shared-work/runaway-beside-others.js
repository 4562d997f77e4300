import { describe, test } from 'vitest'
import { ask, limits, sleep } from './client.js'
import { twice } from './queue.js'

const BUDGET = limits({ max_turns: 4 })

// The queue's loop begins outside tests.
await twice(async () => {})

describe.concurrent('at once', () => {
  test('waits', BUDGET, () => sleep(20_000))

  test('runs away', BUDGET, async () => {
    for (let round = 0; round < 20; round++) await twice(() => ask().catch(() => {}))
  })
})
