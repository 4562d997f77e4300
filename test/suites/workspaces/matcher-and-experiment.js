import { ab } from 'quickstarted/test'
import { expect, test } from 'vitest'
import { ask } from './client.js'

test('a', async ({ usage }) => {
  await ask()
  expect(usage).toUseFewerTokensThan(1000)
})

ab('b', { sides: { x: 1, y: 2 } }, () => ask())
