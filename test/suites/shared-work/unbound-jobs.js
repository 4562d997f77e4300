import { test } from 'vitest'
import { ask, limits } from './client.js'
import { twice } from './queue.js'

test.for(['a', 'b', 'c'])('%s', limits({ max_turns: 2 }), (name) => twice(() => ask(name)))
