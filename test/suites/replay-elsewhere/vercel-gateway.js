import { test } from 'vitest'
import { post } from './client.js'

test('a', async () => {
  const headers = { 'ai-language-model-id': process.env.MODEL }
  const response = await post('/v3/ai/language-model', { prompt: [] }, { headers })
  await response.text()
})
