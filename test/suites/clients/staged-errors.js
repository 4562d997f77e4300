// Each test breaks its first model on purpose, and falls back to another.
import { readFileSync } from 'node:fs'
import { HttpResponse, http } from 'msw'
import { setupServer } from 'msw/node'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { ask, VENDOR } from './client.js'
import 'quickstarted/test'

const server = setupServer()
beforeAll(() => server.listen({ onUnhandledRequest: 'bypass' }))
afterAll(() => server.close())

async function fallBack(answer) {
  server.use(http.post(`${VENDOR}/v1/chat/completions`, () => answer, { once: true }))
  await expect(ask('hello', { model: 'first' })).rejects.toThrow()
  await ask()
}

test.for([500, 404])('the status %i', async (status, { usage }) => {
  await fallBack(HttpResponse.json({ error: { message: 'staged' } }, { status }))
  expect(usage).toCostLessThan(1)
})

// msw 3 breaks a socket, which looks the same as when a vendor does.
const isMsw2 = JSON.parse(readFileSync('../node_modules/msw/package.json', 'utf8')).version.startsWith('2.')

test.runIf(isMsw2)('a network error', async ({ usage }) => {
  await fallBack(HttpResponse.error())
  expect(usage).toCostLessThan(1)
})
