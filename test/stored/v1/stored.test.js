import { ab } from 'quickstarted/test'
import { expect, test } from 'vitest'
import { ask, post } from './client.js'

test('calls', async ({ usage }) => {
  expect(await ask()).toBe('answer 1')
  expect(await usage.child('streamed', () => ask('hi', { stream: true }))).toContain('answer 2')
  await (await post('/model/claude-opus-5/converse-stream', { messages: [] })).arrayBuffer()
  usage.record({ model: 'in-house', input: 24, output: 90, premium_requests: 1 })
})

ab('sides', { sides: { a: 'A', b: 'B' }, repeat: 2 }, (prompt) => ask(prompt))
