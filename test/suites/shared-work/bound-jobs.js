import { test } from 'vitest'
import { ask } from './client.js'
import { twice } from './queue.js'

test.for(['a', 'b', 'c'])('%s', (name, { usage }) => twice(usage.bind(() => ask(name))))
