import { expect, test } from 'vitest'
import { post } from './client.js'

const FILLER_BYTES = Number(process.env.FILLER_BYTES)

test.for([
  ['json', 63],
  ['stream', 69],
])('%s', { timeout: 60_000 }, async ([kind, otherBytes]) => {
  const response = await post(`/${kind}/v1/chat/completions`, { model: 'gpt-5' })
  let size = 0
  for await (const chunk of response.body) size += chunk.length
  expect(size).toBe(FILLER_BYTES + otherBytes)
})
