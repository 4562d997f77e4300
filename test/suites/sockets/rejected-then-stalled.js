import { test } from 'vitest'
import WebSocket from 'ws'
import { limits } from './client.js'
import { connect } from './sockets.js'

test('a', limits({ max_seconds: 1 }), async () => {
  const send = await connect(WebSocket, '/v1/realtime?model=gpt-5')
  await send({ type: 'response.create', invalid: true })
  await send({ type: 'response.create', stall: true })
})
