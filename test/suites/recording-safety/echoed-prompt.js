import OpenAI from 'openai'
import { expect, test } from 'vitest'
import { VENDOR } from './client.js'

test('a', async () => {
  const messages = [{ role: 'user', content: process.env.PROMPT }]
  const { choices } = await new OpenAI({ baseURL: VENDOR }).chat.completions.create({ model: 'gpt-5', messages })
  expect(choices[0].message.content).toBe(process.env.PROMPT)
})
