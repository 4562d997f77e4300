import { once } from 'node:events'
import { connect } from 'node:http2'
import { request } from 'node:https'
import { test } from 'vitest'
import { ask, VENDOR } from './client.js'

const body = JSON.stringify({ model: 'gpt-5' })

test('fetch', () => ask())

test('node:https', async () => {
  const sent = request(`${VENDOR}/v1/messages`, { method: 'POST' })
  sent.write(body.slice(0, 5))
  const [response] = await once(sent.end(body.slice(5)), 'response')
  await once(response.resume(), 'end')
})

test('node:http2', async () => {
  const session = connect(VENDOR)
  const stream = session.request({ ':method': 'POST', ':path': '/gzip/v1/responses' })
  await once(stream.end(body).resume(), 'end')
  session.close()
})
