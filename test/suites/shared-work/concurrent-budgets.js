import { test } from 'vitest'
import { limits } from './client.js'
import { queued } from './queue.js'

test.concurrent.for([
  ['a', 5],
  ['b', 1],
  ['c', 2],
])('%s', limits({ max_turns: 2 }), async ([name, calls]) => {
  for (let n = 0; n < calls; n++) await queued(name)
})
