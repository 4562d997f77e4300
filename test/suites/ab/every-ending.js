import { ab } from 'quickstarted/test'
import { expect } from 'vitest'
import { ask, askForEver, sleep } from './client.js'

/** Each repetition ends in another way. */
const steps = [
  () => ask(),
  async () => expect(await ask()).toBe('other'),
  async ({ expect }) => void expect.soft(await ask()).toBe('other'),
  () => sleep(60_000),
  () => ask('hi', { how: '429' }),
  ({ skip }) => skip(),
  () => askForEver(),
]
const options = { sides: { a: 1 }, repeat: steps.length, timeout: 2000, budgets: { max_turns: 2 } }
const body = (_, context) => steps[context.repetition - 1](context)

ab('lenient', { ...options, minPassRate: 0.2 }, body)

ab('strict', { ...options, minPassRate: 0.3 }, body)

ab('nothing counts', { sides: { good: '', down: '503' }, minPassRate: 0 }, (how) => ask('hi', { how }))
