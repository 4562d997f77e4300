import { once } from 'node:events'
import { createServer, request as httpRequest } from 'node:http'
import { Readable } from 'node:stream'
import { beforeAll, describe, test } from 'vitest'
import { ask, post, sleep, VENDOR } from './client.js'

const CHAT = '/v1/chat/completions'
const ownAnswer = JSON.stringify({
  id: 'same',
  model: 'local',
  choices: [],
  usage: { prompt_tokens: 1, completion_tokens: 2 },
})

const routes = {
  app: async (_body, response) => response.end(await ask()),
  gateway: async (body, response) => Readable.fromWeb((await post(CHAT, JSON.parse(body))).body).pipe(response),
  piping: (body, response) =>
    httpRequest(VENDOR + CHAT, { method: 'POST' }, (answer) => answer.pipe(response)).end(body),
  moderating: async (body, response) => {
    await ask('is this allowed?')
    response.end(await (await post(CHAT, JSON.parse(body))).text())
  },
  local: async (_body, response) => {
    await sleep(50)
    response.end(ownAnswer)
  },
  consulting: async (_body, response) => {
    await ask()
    response.end(ownAnswer)
  },
}

async function serve() {
  const server = createServer((request, response) => {
    let body = ''
    request.on('data', (chunk) => (body += chunk)).on('end', () => routes[request.url.split('/')[1]](body, response))
  })
  await once(server.listen(0, '127.0.0.1').unref(), 'listening')
  return async (route, body = { model: 'gpt-5' }) =>
    (await post(`http://127.0.0.1:${server.address().port}/${route}${route === 'app' ? '' : CHAT}`, body)).text()
}

let send
beforeAll(async () => {
  send = await serve()
})

test('app', () => send('app', {}))
test('gateway', () => send('gateway'))
test('gateway stream', () => send('gateway', { model: 'gpt-5', stream: true, stream_options: { include_usage: true } }))
test('gateway on node:http', () => send('piping'))
test('gateway within one turn', { meta: { quickstarted: { budgets: { max_turns: 1 } } } }, () => send('gateway'))
test('gateway with a call of its own', () => send('moderating'))
test('a local model that consults another', () => send('consulting'))
test('equal ids', () => Promise.all([send('local'), send('local'), send('app', {})]))

let sendLater
test('starts a server', async () => {
  sendLater = await serve()
})
test('uses that server', () => sendLater('app', {}))

describe('together', () => {
  for (const n of [1, 2]) test.concurrent(`gateway ${n}`, () => send('gateway'))
})
describe('together with own servers', () => {
  for (const n of [1, 2]) test.concurrent(`app ${n}`, async () => (await serve())('app', {}))
})
describe('together at one app', () => {
  for (const n of [1, 2]) test.concurrent(`app ${n}`, () => send('app', {}).then(() => sleep(100)))
})
