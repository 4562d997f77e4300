import { ab } from 'quickstarted/test'
import { expect } from 'vitest'
import { ask } from './client.js'

let calls = 0

ab('flaky', { sides: { a: 1, b: 2 } }, async () => {
  await ask()
  expect(++calls).toBeGreaterThan(1)
})

ab('runaway', { sides: { a: 1 }, budgets: { max_turns: 1 } }, async () => {
  await ask()
  await ask()
})
