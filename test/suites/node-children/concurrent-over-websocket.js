import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { afterAll, test, vi } from 'vitest'
import WebSocket from 'ws'
import { limits, sleep } from './client.js'

let child
let started
afterAll(() => child.kill())

function portOfChild() {
  child ??= spawn('node', ['socket-server.js'])
  started ??= once(child.stdout, 'data').then(Number)
  return started
}

let open = 0

test.concurrent.for(['a', 'b'])('%s', limits({ max_turns: 1 }), async () => {
  const socket = new WebSocket(`ws://127.0.0.1:${await portOfChild()}`)
  await once(socket, 'open')
  open++
  await vi.waitUntil(() => open === 2, 30_000)
  socket.send('go')
  await once(socket, 'message')
  await sleep(500)
  socket.close()
})
