import { expect, test } from 'vitest'
import { causesFor, runAgent } from './wasteful-agent.js'

test('a', async ({ usage }) => {
  const [, planted] = causesFor('openai')['a time in the system prompt']
  await runAgent('openai', 'a', planted)
  const [first, second] = usage.calls()
  expect([first.cache_break, second.cache_break.kind]).toEqual([undefined, 'system'])
  expect(second.prompt_parts).toContainEqual(expect.objectContaining({ kind: 'tool_result', name: 'orders' }))
  expect(usage.calls()[1]).toEqual(second)
})
