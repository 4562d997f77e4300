import { execFile } from 'node:child_process'
import { once } from 'node:events'
import { createServer, request } from 'node:http'
import { connect, createServer as createTcpServer } from 'node:net'
import { text } from 'node:stream/consumers'
import { promisify } from 'node:util'
import { test } from 'vitest'
import { post, VENDOR } from './client.js'

const CHAT = '/v1/chat/completions'
const BODY = '{"model":"gpt-5"}'
const curl = (...args) => promisify(execFile)('curl', ['-sSf', '-d', BODY, ...args])

async function portOf(server) {
  await once(server.listen(0, '127.0.0.1').unref(), 'listening')
  return server.address().port
}

async function relay(incoming, response) {
  const answer = await post(CHAT, JSON.parse(await text(incoming)))
  response.writeHead(200, { 'content-type': 'application/json' }).end(await answer.text())
}

async function send(options) {
  const [response] = await once(request({ method: 'POST', path: CHAT, ...options }).end(BODY), 'response')
  await text(response)
}

// Java's HttpClient does so by default. The second request is on the same connection.
test('a client that offers to upgrade to HTTP/2', async ({ usage }) => {
  const url = (await usage.gateway(VENDOR)) + CHAT
  await curl('--http2', url, url)
})

test('a redirect that leads past the gateway', async ({ usage }) => {
  const port = await portOf(createServer((_, response) => response.writeHead(307, { location: VENDOR + CHAT }).end()))
  await curl('-L', (await usage.gateway(`http://127.0.0.1:${port}`)) + CHAT)
})

test('an answer that announces trailers, to a client that can take none', async ({ usage }) => {
  const port = await portOf(createServer((_, response) => response.writeHead(200, { trailer: 'x-sum' }).end('{}')))
  await curl('--http1.0', `${await usage.gateway(`http://127.0.0.1:${port}`)}${CHAT}`)
})

test('a relay on a Unix socket', async () => {
  await once(createServer(relay).listen('app.sock').unref(), 'listening')
  await send({ socketPath: 'app.sock' })
})

test('a relay behind a forwarded port', async () => {
  const port = await portOf(createServer(relay))
  const forwarder = createTcpServer((socket) => socket.pipe(connect(port, '127.0.0.1')).pipe(socket))
  await send({ host: '127.0.0.1', port: await portOf(forwarder) })
})

test('a relay that handles Expect itself', async () => {
  const port = await portOf(createServer().on('checkContinue', relay))
  await send({ host: '127.0.0.1', port, headers: { expect: '100-continue' } })
})
