// Handlers of msw that fetch the real answer themselves. Each test sends the vendor its own name.
import axios from 'axios'
import { bypass, HttpResponse, http, passthrough } from 'msw'
import { setupServer } from 'msw/node'
import nodeFetch from 'node-fetch'
import { captureFetch } from 'quickstarted/test'
import { afterAll, afterEach, beforeAll, expect, test } from 'vitest'
import { limits, VENDOR } from './client.js'

const URL = `${VENDOR}/v1/chat/completions`
const body = () => ({ model: 'gpt-5', user: expect.getState().currentTestName })
const chat = () => ({ method: 'POST', headers: { 'content-type': 'application/json' }, body: JSON.stringify(body()) })

const server = setupServer()
beforeAll(() => server.listen({ onUnhandledRequest: 'bypass' }))
afterEach(() => server.resetHandlers())
afterAll(() => server.close())

const HANDLERS = {
  'hands on the answer': ({ request }) => fetch(bypass(request)),
  'changes the answer': async ({ request }) =>
    HttpResponse.json({ ...(await (await fetch(bypass(request))).json()), changed: true }),
  'makes a new request': () => fetch(bypass(URL, chat())),
  'asks twice': async ({ request }) => {
    await (await fetch(bypass(request))).json()
    return fetch(bypass(request))
  },
  'also lets the request through': async ({ request }) => {
    await (await fetch(bypass(request))).json()
    return passthrough()
  },
  'gives its own answer': async ({ request }) => {
    await (await fetch(bypass(request))).json()
    return HttpResponse.json({ model: 'gpt-5', choices: [], usage: { prompt_tokens: 5, completion_tokens: 6 } })
  },
}

const CLIENTS = {
  fetch: async () => (await fetch(URL, chat())).json(),
  'node-fetch': async () => (await captureFetch(nodeFetch)(URL, chat())).json(),
  axios: async () => (await axios.post(URL, body())).data,
}

for (const [client, ask] of Object.entries(CLIENTS)) {
  for (const [name, handler] of Object.entries(HANDLERS)) {
    test(`a handler that ${name}, under ${client}`, async () => {
      server.use(http.post(URL, handler))
      expect(await ask()).toHaveProperty('usage')
    })
  }
}

test.for(['node-fetch', 'axios'])(
  'a handler near a limit on spend, under %s',
  limits({ max_tokens: 350 }),
  async (client) => {
    server.use(http.post(URL, HANDLERS['gives its own answer']))
    expect(await CLIENTS[client]()).toHaveProperty('usage')
  },
)

test('no handler', async () => {
  expect(await (await fetch(bypass(URL, chat()))).json()).toHaveProperty('usage')
})
