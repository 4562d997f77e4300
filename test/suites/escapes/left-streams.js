// Starts twelve streams with the environment's READER, and leaves each at the place that LEAVE_AT names.

import axios from 'axios'
import OpenAI from 'openai'
import { expect, test } from 'vitest'
import { post, sleep, VENDOR } from './client.js'

const PATH = '/v1/chat/completions'
const REQUEST = { model: 'gpt-5', messages: [], stream: true, stream_options: { include_usage: true } }
const openai = new OpenAI({ apiKey: 'dummy', baseURL: `${VENDOR}/v1` })

const PLACES = {
  finish_reason: (text) => text.includes('"stop"'),
  'first chunk': (text) => text.length > 0,
}
const isEnough = PLACES[process.env.LEAVE_AT]

const READERS = {
  async openai() {
    for await (const chunk of await openai.chat.completions.create(REQUEST)) {
      if (isEnough(JSON.stringify(chunk))) break
    }
  },
  async axios() {
    const { data } = await axios.post(VENDOR + PATH, REQUEST, { responseType: 'stream' })
    for await (const chunk of data) {
      if (isEnough(String(chunk))) break
    }
  },
  async 'an abort'() {
    const controller = new AbortController()
    const response = await post(PATH, REQUEST, { signal: controller.signal })
    const reader = response.body.getReader()
    for (;;) {
      const { value } = await reader.read()
      if (isEnough(String(Buffer.from(value)))) break
    }
    controller.abort()
    await expect(reader.read()).rejects.toThrow('abort')
    await sleep(100)
  },
  'never reading': () => post(PATH, REQUEST),
}

test('a', async () => {
  for (let n = 0; n < 12; n++) await READERS[process.env.READER]()
})
