// Each call here passes the meter twice: in the gateway, and in the process that sends or relays it.

import { execFileSync } from 'node:child_process'
import { once } from 'node:events'
import { createServer } from 'node:http'
import { test } from 'vitest'
import { limits, post, VENDOR } from './client.js'

const CHAT = '/v1/chat/completions'
const chat = (base) => post(base + CHAT, { model: 'gpt-5' })

test('own', async ({ usage }) => {
  const response = await chat(`${await usage.gateway(VENDOR)}/gzip`)
  await response.json()
})

test('child', async ({ usage }) => {
  execFileSync('node', ['agent.js'], { env: { ...process.env, VENDOR: await usage.gateway(VENDOR) } })
})

test('relay', limits({ max_turns: 1 }), async ({ usage }) => {
  const relay = createServer(async (_request, response) => response.end(await (await chat(VENDOR)).text()))
  await once(relay.listen(0, '127.0.0.1').unref(), 'listening')
  const response = await chat(await usage.gateway(`http://127.0.0.1:${relay.address().port}`))
  await response.json()
})
