import { once } from 'node:events'
import { createServer } from 'node:http'
import { expect, onTestFinished, test } from 'vitest'

test.for(['/v1/moderations', '/v1/conversations', '/v1/files'])('%s', async (path) => {
  const statuses = [200, 401]
  const server = createServer((_, response) => response.writeHead(statuses.shift()).end('own'))
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => void server.close())
  const request = { method: 'POST', headers: { authorization: `Bearer ${process.env.OPENAI_API_KEY}` }, body: '{}' }
  const ask = () => fetch(`http://127.0.0.1:${server.address().port}${path}`, request)
  expect((await ask()).status).toBe(200)
  expect(await (await ask()).text()).toBe('own')
  expect(statuses).toEqual([])
})
