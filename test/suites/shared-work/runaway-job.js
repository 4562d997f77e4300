import { test } from 'vitest'
import { ask, limits } from './client.js'
import { twice } from './queue.js'

const BUDGET = limits({ max_turns: 3 })

test('starts the queue', BUDGET, () => twice(() => ask('first')))

test('runs away', BUDGET, async () => {
  for (let round = 0; round < 20; round++) await twice(() => ask('runaway').catch(() => {}))
})
