import { test } from 'vitest'
import WebSocket from 'ws'
import { connect } from './sockets.js'

test('a', async () => {
  const send = await connect(WebSocket, '/v1/realtime?model=gpt-5')
  for (;;) await send({ type: 'input_audio_buffer.append' })
})
