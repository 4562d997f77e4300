// Ways in which a variable reaches tests. WAY picks one.
import { describe, expect, test } from 'vitest'
import { ask } from './client.js'

const { WAY, MODEL } = process.env
const numbers = (length) => Array.from({ length }, (_, at) => at)
const user = (content) => ({ role: 'user', content })
const askAs = (role, content, model = 'tiny') =>
  ask('', { model, messages: [{ role: 'system', content: role }, user(content)] })
const modelFor = (id) => (id < 4 ? MODEL : 'tiny')

test.runIf(WAY === 'first call').for(numbers(40))('asks %i', async (id) => {
  expect(await ask(`question ${id}`, { model: modelFor(id) })).toBe('right')
})

test.runIf(WAY === 'pipeline').for(numbers(40))('handles %i', async (id) => {
  await askAs('classify', `ticket ${id}`)
  const policy = id < 4 && MODEL === 'small' ? 'no policy' : 'the policy'
  expect(await askAs('answer', `ticket ${id}, with ${policy}`)).toBe('right')
  await askAs('summarise', `ticket ${id}`)
})

test.runIf(WAY === 'pages').for(numbers(40))('extracts %i', async (id) => {
  await askAs('extract', `page 1 of ${id}`)
  await askAs('extract', `page 2 of ${id}`)
})

test.runIf(WAY === 'later turn').for(numbers(200))('looks up %i', async (id) => {
  const messages = [user(`question ${id}`)]
  const reply = { role: 'assistant', content: await ask('', { model: 'tiny', messages }) }
  expect(await ask('', { model: MODEL, messages: [...messages, reply, user('Sure?')] })).toBe('right')
})

describe.for(numbers(WAY === 'checks' ? 40 : 0))('ticket %i', (id) => {
  let answer
  test('asks', async () => {
    answer = await ask(`question ${id}`, { model: modelFor(id) })
  })
  test('is right', () => expect(answer).toBe('right'))
})
