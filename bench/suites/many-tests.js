import { execFileSync, fork } from 'node:child_process'
import { once } from 'node:events'
import { afterAll, beforeAll, test } from 'vitest'
import { ask } from './ask.js'

// Many tests, each of which makes one call in another process or thread.

const { way, count } = JSON.parse(process.env.SCENARIO)
let server
let port

beforeAll(async () => {
  server = fork('agent-server.js')
  ;[port] = await once(server, 'message')
})
afterAll(() => server.kill())

const WAYS = {
  gateway: async (usage) => ask(await usage.gateway(process.env.VENDOR)),
  request: async () => (await fetch(`http://127.0.0.1:${port}`)).text(),
  message() {
    server.send('ask')
    return once(server, 'message')
  },
  child: () => execFileSync(process.execPath, ['one-call.js']),
}

for (let n = 0; n < count; n++) test(`case ${n}`, ({ usage }) => WAYS[way](usage))
