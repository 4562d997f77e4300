import { ab } from 'quickstarted/test'
import { afterAll, beforeEach, expect } from 'vitest'
import { ask } from './client.js'

const log = []

beforeEach(async () => {
  log.push('hook')
  await ask('shared')
})

const options = {
  sides: { x: 'X', y: 'Y' },
  repeat: 2,
  setup: () => [],
  teardown: (_, { state }) => log.push(state.join()),
}

ab('a', options, async (prompt, { state, usage, side, repetition }) => {
  state.push(side + repetition)
  await ask(prompt)
  expect(usage.totals().calls).toBe(1)
})

afterAll(() => expect(log).toEqual(['hook', 'x1', 'y1', 'y2', 'x2']))
