import { Agent } from 'node:http'
import axios from 'axios'
import * as undici from 'undici'
import { test } from 'vitest'
import { post, VENDOR } from './client.js'

const url = `${VENDOR}/v1/chat/completions`
const body = { model: 'gpt-5' }

const closing = new Agent({ maxSockets: 2 })
const keptAlive = new Agent({ maxSockets: 2, keepAlive: true })
const dispatcher = new undici.Agent({ connections: 2 })

const CLIENTS = {
  axios: () => axios.post(url, body, { httpAgent: closing }),
  'axios with keep-alive': () => axios.post(url, body, { httpAgent: keptAlive }),
  async undici() {
    const response = await undici.request(url, { method: 'POST', body: JSON.stringify(body), dispatcher })
    return response.body.text()
  },
  async fetch() {
    const response = await post(url, body, { dispatcher })
    return response.text()
  },
}

test('a', () => Promise.allSettled(Array.from({ length: 200 }, CLIENTS[process.env.CLIENT])))
