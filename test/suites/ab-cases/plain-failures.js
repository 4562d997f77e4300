import { expect, test } from 'vitest'
import { ask, sleep } from './client.js'

class Refusal extends Error {}

expect.extend({ toBePolite: () => ({ pass: false, message: () => 'rude' }) })

test('matcher', async () => expect(await ask()).toBePolite())

test('snapshot', async () => expect(await ask()).toMatchInlineSnapshot('"other"'))

test('timeout', { timeout: 1000 }, async () => {
  await ask()
  await sleep(60_000)
})

test('class', async () => {
  throw new Refusal(await ask())
})

test('string', async () => {
  throw await ask()
})

test('vendor', () => ask('hi', { how: '429' }))
