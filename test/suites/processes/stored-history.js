import { once } from 'node:events'
import { test } from 'vitest'
import WebSocket from 'ws'
import { VENDOR } from './client.js'

const completed = (socket) =>
  new Promise((resolve) => {
    socket.on('message', (data) => {
      if (String(data).includes('response.completed')) resolve()
    })
  })

test('a', async () => {
  const socket = new WebSocket(`${VENDOR}/v1/responses`)
  await once(socket, 'open')
  for (const previous_response_id of [undefined, 'resp_1']) {
    socket.send(JSON.stringify({ type: 'response.create', model: 'gpt-5', input: 'Hello', previous_response_id }))
    await completed(socket)
  }
  socket.close()
})
