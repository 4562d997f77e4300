import { ab } from 'quickstarted/test'
import { test } from 'vitest'
import { ask } from './client.js'

await ask().catch(() => {})

test('known', { retry: 2 }, () => ask())
test.skip('skipped', () => {})
ab('sides', { sides: { a: 1, b: 2 }, repeat: 3, budgets: { max_turns: 1 } }, () => ask())
