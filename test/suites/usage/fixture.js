import { ab, test as base } from 'quickstarted/test'

const USED = { model: 'claude-opus-5', input: 24, output: 4616, cache_write: 16812, cache_read: 104148 }

const test = base.extend({
  agent: async ({ usage }, use) => {
    await use(() => usage.record(USED))
    usage.record(USED)
  },
})

test('a', ({ agent, usage, expect }) => {
  agent()
  expect(usage.totals().calls).toBe(1)
})

ab('b', { sides: { x: 1 } }, (_, { usage }) => usage.record(USED))
