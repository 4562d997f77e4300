import { once } from 'node:events'
import { request } from 'node:http'
import { ab } from 'quickstarted/test'
import { expect, test } from 'vitest'
import { ask, VENDOR } from './client.js'

test('fetch', async ({ usage }) => {
  await ask()
  expect(usage.totals().calls).toBe(1)
})

test('http', async () => {
  const sent = request(`${VENDOR}/v1/messages`, { method: 'POST' }).end('{"model":"claude-opus-5"}')
  const [response] = await once(sent, 'response')
  await once(response.resume(), 'end')
})

ab('sides', { sides: { only: 1 } }, () => ask())

test('free', () => {})
