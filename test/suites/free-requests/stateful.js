import { test } from 'vitest'

test.for(['POST /v1/conversations', 'GET /v1/conversations/conv_1/items', 'DELETE /v1/files/f'])('%s', async (line) => {
  const [method, path] = line.split(' ')
  const headers = { authorization: `Bearer ${process.env.OPENAI_API_KEY}` }
  const response = await fetch(process.env.VENDOR + path, { method, headers, body: method === 'POST' ? '{}' : null })
  if (!response.ok) throw new Error(`${response.status} ${(await response.json()).error.message}`)
})
