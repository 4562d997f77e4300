import { expect, test } from 'vitest'
import { ask } from './client.js'

const numbers = (length) => Array.from({ length }, (_, at) => at)

test.for(numbers(3))('refund %i', async (id) => {
  expect(await ask(`refund ${id}`, { model: process.env.MODEL })).toBe('right')
})

// Their second turn and their judge quote an answer, which is another each time.
test.for(numbers(150))('talk %i', async (id, { usage }) => {
  const question = { role: 'user', content: `talk ${id}` }
  const answer = await ask(question.content, { model: 'tiny' })
  const messages = [question, { role: 'assistant', content: answer }, { role: 'user', content: 'Sure?' }]
  await ask('', { model: 'tiny', messages })
  await usage.judge(() => ask(`judge ${answer}`, { model: 'tiny' }))
})
