import { expect, test } from 'vitest'
import { ask } from './client.js'

let agent

test('makes the agent', () => {
  agent = { answer: (question) => ask(question, { model: process.env.MODEL ?? 'large' }) }
})

test.for(['refund', 'order', 'delivery'])('%s', async (question) => {
  expect(await agent.answer(question)).toBe('right')
})
