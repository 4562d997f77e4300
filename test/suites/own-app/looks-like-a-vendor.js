import { once } from 'node:events'
import { createServer, request } from 'node:http'
import { resolve } from 'node:path'
import { afterAll, expect, test } from 'vitest'
import { ask } from './client.js'

const { BROKEN, ROUTE, SOCKET } = process.env

const own = createServer((_, response) => response.writeHead(BROKEN ? 500 : 200).end('{"ok":true}'))
await once(own.listen(SOCKET ? { path: resolve(SOCKET) } : { host: '127.0.0.1', port: 0 }), 'listening')
afterAll(() => own.close())

test('a', async () => {
  const where = SOCKET ? { socketPath: own.address() } : { host: '127.0.0.1', port: own.address().port }
  const sent = request({ ...where, path: ROUTE, method: 'POST' }).end('{"model":"iPhone","input":"yes","messages":[]}')
  const [response] = await once(sent, 'response')
  await once(response.resume(), 'end')
  expect(response.statusCode).toBe(200)
  await ask()
})
