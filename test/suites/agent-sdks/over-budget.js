import { test } from 'vitest'
import { limits } from './client.js'
import { TRACKED } from './sdks.js'

const start = TRACKED[process.env.SDK]

test('turns', limits({ max_turns: 3 }), async ({ usage }) => {
  for (let round = 0; round < 3; round++) await start(usage, 'LOOP').catch(() => {})
})

test('seconds', limits({ max_seconds: 6 }), ({ usage }) => start(usage, 'HANG'))
