import Anthropic from '@anthropic-ai/sdk'
import OpenAI from 'openai'
import { ab } from 'quickstarted/test'
import { expect } from 'vitest'
import { VENDOR } from './client.js'

const request = { model: 'gpt-5', max_tokens: 9, messages: [{ role: 'user', content: 'hello' }] }
const names = JSON.parse(process.env.ANSWERS)

async function answerOf(name) {
  const options = { baseURL: `${VENDOR}/${names.indexOf(name)}`, apiKey: 'dummy-key' }
  if (name.includes('Anthropic')) return new Anthropic(options).messages.stream(request).finalText()
  const { completions } = new OpenAI({ ...options, baseURL: `${options.baseURL}/v1` }).chat
  if (!name.includes('stream')) return (await completions.create(request)).choices[0].message.content
  let text = ''
  for await (const { choices } of await completions.create({ ...request, stream: true }))
    text += choices[0]?.delta.content
  return text
}

ab('a', { sides: { a: 1 }, cases: Object.fromEntries(names.map((name) => [name, name])) }, async (_, { input }) =>
  expect(await answerOf(input)).toBe('right'),
)
