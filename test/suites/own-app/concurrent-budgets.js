import { test } from 'vitest'
import { limits } from './client.js'
import { chat } from './shop.js'

test.concurrent.for([
  ['a', 20],
  ['b', 20],
  ['c', 2],
])('%s', limits({ max_turns: 2 }), ([name, calls]) => chat(name, calls))
