import { describe, test } from 'vitest'
import { ask, limits, sleep } from './client.js'
import { twice } from './queue.js'

const BUDGET = limits({ max_turns: 2 })
let leftBehind

test('needs no model, and has no budget', () => {})

test('starts the queue', BUDGET, () => twice(ask))

test('leaves its calls to the background', BUDGET, () => {
  leftBehind = sleep(100).then(() => twice(ask))
})

test('runs meanwhile, and has a judge', BUDGET, async ({ usage }) => {
  await leftBehind
  await twice(ask)
  await usage.judge(() => twice(ask))
})

describe.concurrent('at once', () => {
  test.for([1, 2, 3])('%i', BUDGET, () => twice(ask))
})
