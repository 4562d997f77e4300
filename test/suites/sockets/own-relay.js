import { once } from 'node:events'
import { test } from 'vitest'
import WebSocket, { WebSocketServer } from 'ws'
import { limits, VENDOR } from './client.js'
import { connect } from './sockets.js'

/** Echoes on /chat, and relays every other path to the vendor. */
function serve(client, { url }) {
  if (url === '/chat') return client.on('message', (data) => client.send(data))
  const vendor = new WebSocket(VENDOR + url).on('message', (data) => client.send(String(data)))
  const opened = once(vendor, 'open')
  client.on('message', (data) => opened.then(() => vendor.send(String(data))))
}

test('a', limits({ max_turns: 1 }), async () => {
  const relay = new WebSocketServer({ host: '127.0.0.1', port: 0 }).on('connection', serve)
  await once(relay, 'listening')
  class ViaRelay extends WebSocket {
    constructor(url) {
      super(url.replace(VENDOR, `ws://127.0.0.1:${relay.address().port}`))
    }
  }

  const sendToVendor = await connect(ViaRelay, '/v1/realtime?model=gpt-5')
  await sendToVendor({ type: 'response.create' })
  const sendToChat = await connect(ViaRelay, '/chat')
  await sendToChat({ type: 'response.done' })
})
