import { ab } from 'quickstarted/test'
import { expect } from 'vitest'

ab('a', { sides: { ok: 'secret reply', buggy: undefined }, repeat: 2, minPassRate: 0 }, (reply) => {
  expect(reply.trim()).toBe('')
})
