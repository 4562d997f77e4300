import OpenAI from 'openai'
import { expect, test } from 'vitest'
import { post, VENDOR } from './client.js'

const droppedCalls = async () => (await fetch(process.env.WATCHER)).text()

test('break', async () => {
  const client = new OpenAI({ apiKey: 'dummy', baseURL: `${VENDOR}/stall/v1` })
  const stream = await client.chat.completions.create({ model: 'gpt-5', messages: [], stream: true })
  for await (const _ of stream) break

  const response = await post('/stall/v1/messages', { model: 'gpt-5', stream: true })
  for await (const _ of response.body) break

  await expect.poll(droppedCalls).toBe('2')
})
