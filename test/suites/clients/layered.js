// Several clients at once, and clients inside one another. Each test sends the vendor its own name.
import { Readable } from 'node:stream'
import { http } from 'msw'
import { setupServer } from 'msw/node'
import nodeFetch from 'node-fetch'
import { captureFetch } from 'quickstarted/test'
import * as undici from 'undici'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { limits, VENDOR } from './client.js'

const urlOf = (how = '') => `${VENDOR}${how}/v1/chat/completions`
const chat = () => ({
  method: 'POST',
  headers: { 'content-type': 'application/json' },
  body: JSON.stringify({ model: 'gpt-5', user: expect.getState().currentTestName.split(' > ').at(-1) }),
})
const read = async (answer) => expect(await (await answer).json()).toHaveProperty('usage')

const CLIENTS = { fetch: (...args) => fetch(...args), 'node-fetch': nodeFetch, undici: undici.fetch }

for (const [name, send] of Object.entries(CLIENTS)) {
  const twice = (how) =>
    captureFetch(async (url, init) => {
      await send(urlOf(how), init).then((first) => first.text(), String)
      return send(url, init)
    })(urlOf(), chat())

  test(`a retry after a rejection, over ${name}`, () => read(twice('/429')))
  test(`a retry after a broken connection, over ${name}`, () => read(twice('/reset')))
  test(`a second try after an answer, over ${name}`, () => read(twice('')))
  test(`a second try past a budget, over ${name}`, limits({ max_turns: 1 }), () => read(twice('')))

  test(`an app inside captureFetch, over ${name}`, async () => {
    const app = captureFetch(async () => {
      await read(send(urlOf(), chat()))
      await read(send(urlOf(), chat()))
      return Response.json({ reply: 'done' })
    })
    await (await app('http://app.invalid/api/chat', { method: 'POST', body: '{"question":"why"}' })).json()
  })
}

test('an app that passes on the vendor’s response', () => {
  const app = captureFetch(() => fetch(urlOf(), chat()))
  return read(app('http://app.invalid/api/chat', { method: 'POST', body: '{"question":"why"}' }))
})

const request = (more) => undici.request(urlOf(), { ...chat(), ...more }).then(({ body }) => body)

test('fetch beside undici.request', () => Promise.all([read(fetch(urlOf(), chat())), read(request())]))

test('undici.fetch beside fetch', () =>
  Promise.all([read(undici.fetch(urlOf(), chat())), read(fetch(urlOf(), chat()))]))

test('undici.request while fetches wait for a connection', async () => {
  const dispatcher = new undici.Pool(VENDOR, { connections: 1 })
  const fetches = [1, 2, 3].map(() => fetch(urlOf(), { ...chat(), dispatcher }))
  await Promise.all([...fetches, request()].map(read))
})

test('undici.request and fetch in one queue', async () => {
  const dispatcher = new undici.Pool(VENDOR, { connections: 1 })
  const both = () => [fetch(urlOf(), { ...chat(), dispatcher }), request({ dispatcher })]
  await Promise.all([...both(), ...both()].map(read))
})

test('fetches that wait for a connection which another request opened', async () => {
  const dispatcher = new undici.Pool(VENDOR, { connections: 1 })
  const other = fetch(`${VENDOR}/v1/models`, { dispatcher }).then((answer) => answer.text())
  await Promise.all([other, ...[1, 2, 3].map(() => read(fetch(urlOf(), { ...chat(), dispatcher })))])
})

test('a Request in the place of the options', () => read(fetch(urlOf(), new Request('http://app.invalid/', chat()))))

test('options that are inherited', limits({ max_seconds: 30 }, { timeout: 40_000 }), () =>
  read(fetch(urlOf(), Object.create(chat()))),
)

test('a Node stream through node-fetch', () =>
  read(captureFetch(nodeFetch)(urlOf(), { ...chat(), body: Readable.from([Buffer.from(chat().body)]) })))

describe('msw', () => {
  const server = setupServer(
    http.post('http://app.invalid/api/chat', async () => {
      await read(fetch(urlOf(), chat()))
      return Response.json({ reply: 'done' })
    }),
  )
  beforeAll(() => server.listen({ onUnhandledRequest: 'bypass' }))
  afterAll(() => server.close())

  test('an app inside a handler', async () => {
    await (await fetch('http://app.invalid/api/chat', { method: 'POST', body: '{"question":"why"}' })).json()
  })
})
