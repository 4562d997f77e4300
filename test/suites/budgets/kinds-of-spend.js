import { test } from 'vitest'
import { ask, askForEver, limits } from './client.js'

test('parallel', limits({ max_turns: 3 }), () => Promise.allSettled(Array.from({ length: 20 }, () => ask('parallel'))))

test('children', limits({ max_turns: 2 }), async ({ usage }) => {
  usage.record({ model: 'm', input: 1, output: 1 })
  await usage.child('c', () => askForEver())
})

test('tokens', limits({ max_tokens: 400 }), () => askForEver())

test('records', limits({ max_tokens: 25 }), ({ usage }) => {
  for (;;) usage.record({ model: 'm', input: 5, output: 5 })
})

test('exact', limits({ max_turns: 1 }), async () => {
  await ask('hi', { how: '429' }).catch(() => {})
  await ask()
})

test.fails('expected to fail', limits({ max_turns: 0 }), () => ask())

test('skips afterwards', limits({ max_turns: 0 }), ({ skip }) => ask().catch(() => skip()))
