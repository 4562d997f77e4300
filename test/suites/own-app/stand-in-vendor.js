import { once } from 'node:events'
import { createServer } from 'node:http'
import { test } from 'vitest'
import { post } from './client.js'

const standIn = createServer((_, response) => {
  console.log('reached')
  response.end('{"choices":[],"usage":{"prompt_tokens":1,"completion_tokens":1}}')
})
await once(standIn.listen(0, '127.0.0.1').unref(), 'listening')

test('a', async () => {
  const url = `http://127.0.0.1:${standIn.address().port}/v1/chat/completions`
  const response = await post(url, { model: 'gpt-5', messages: [process.env.PROMPT] })
  await response.json()
})
