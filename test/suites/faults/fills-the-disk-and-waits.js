import { afterAll, test } from 'vitest'
import { ask, sleep } from './client.js'
import './little-room.js'

test('a', { timeout: 0 }, async () => {
  for (let n = 0; n < 300; n++) await ask().catch(() => {})
  console.log('looped')
  await sleep(60_000)
})

afterAll(() => {
  console.log('looped')
  return sleep(9000)
})
