import { test } from 'vitest'
import { post } from './client.js'

test('a', async ({ usage }) => {
  const url = await usage.gateway('http://vendor.invalid')
  const response = await post(`${url}/v1/chat/completions`, { model: 'gpt-5' })
  await response.json()
})
