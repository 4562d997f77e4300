// A vendor's host, which the client's own lookup leads to loopback, in a network that has nothing else.
import { once } from 'node:events'
import { Agent, WebSocket as UndiciSocket } from 'undici'
import { test } from 'vitest'
import Ws from 'ws'

const url = `${process.env.VENDOR.replace('127.0.0.1', 'api.mistral.ai')}/v1/audio/transcriptions/realtime`
const lookup = (_name, { all }, done) => done(null, all ? [{ address: '127.0.0.1', family: 4 }] : '127.0.0.1', 4)

const SOCKETS = {
  ws: () => new Ws(url, { lookup }),
  undici: () => new UndiciSocket(url, { dispatcher: new Agent({ connect: { lookup } }) }),
}

for (const [name, open] of Object.entries(SOCKETS)) {
  test(name, async () => {
    const socket = open()
    socket.addEventListener('open', () => socket.send('{"type":"input_audio_buffer.append"}'))
    socket.addEventListener('message', () => socket.close())
    await once(socket, 'close')
  })
}
