import { ab } from 'quickstarted/test'
import { expect } from 'vitest'
import { ask } from './client.js'

ab('a', { sides: { a: 1 }, minPassRate: 0 }, async (_, { usage }) => {
  const reply = await ask('x', { how: '503' }).catch(() => '')
  await usage.judge(() => ask())
  expect(reply).not.toBe('')
})
