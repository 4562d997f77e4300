import { afterAll, test } from 'vitest'
import { ask, limits, sleep } from './client.js'
import { twice } from './queue.js'

const BUDGET = limits({ max_turns: 3 })

test('starts the queue', BUDGET, () => twice(() => ask('first')))

test('runs away', BUDGET, async () => {
  for (let round = 0; round < 20; round++) await twice(() => ask('runaway').catch(() => {}))
})

// The runaway goes on after its test, when the queue's calls look like the first test's alone.
afterAll(() => sleep(300))
