import { test } from 'vitest'
import { claude } from './sdks.js'

test('a', async ({ usage }) => {
  for await (const message of usage.track(claude('LOOP', { maxTurns: 3 }))) {
    if (message.type === 'assistant') break
  }
})
