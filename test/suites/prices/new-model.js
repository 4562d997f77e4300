import { test } from 'vitest'
import { post } from './client.js'

test('a', async () => {
  const response = await post('/v1/messages', { model: 'new', messages: [] })
  await response.text()
})
