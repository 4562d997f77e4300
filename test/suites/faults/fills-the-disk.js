import { test } from 'vitest'
import { ask } from './client.js'
import './little-room.js'

test.for([1, 2, 3])('t%i', async () => {
  for (let n = 0; n < 100; n++) await ask().catch(() => {})
})
