import { test } from 'vitest'
import { ask, askForEver, limits, post } from './client.js'

test('no usage', limits({ max_tokens: 1e6 }), () => askForEver('hi', { stream: true }))

test('left', limits({ max_tokens: 1e6 }), async () => {
  const response = await post('/stall/v1/chat/completions', { model: 'gpt-5', stream: true })
  await response.body.cancel()
  await ask()
})
