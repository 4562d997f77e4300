import { test } from 'vitest'

/** Has `usage` track what looks like a Claude query with these messages. */
async function play(usage, ...messages) {
  async function* query() {
    yield* messages
  }
  for await (const _ of usage.track(Object.assign(query(), { interrupt() {} })));
}

const assistant = (output_tokens) => ({
  type: 'assistant',
  message: { id: 'one', model: 'main', usage: { input_tokens: 10, output_tokens } },
})
const result = (modelUsage) => ({ type: 'result', usage: { input_tokens: 10, output_tokens: 20 }, modelUsage })
const used = (inputTokens, outputTokens) => ({ inputTokens, outputTokens })

test('one id', ({ usage }) => play(usage, assistant(2), assistant(2), assistant(180)))

test('modelUsage', ({ usage }) => play(usage, assistant(2), result({ 'main[1m]': used(10, 20), small: used(40, 70) })))

test('running totals', ({ usage }) =>
  play(usage, result({ main: used(10, 20) }), result({ main: used(15, 30) }), result({ main: used(1, 2) })))

test('crash', ({ usage }) => play(usage, assistant(2), result({})))

test('copilot', ({ usage }) => {
  const handlers = new Map()
  usage.track({ sendAndWait() {}, on: (type, handler) => void handlers.set(type, handler) })
  const data = {
    model: 'unlisted',
    inputTokens: 5010,
    cacheReadTokens: 3000,
    cacheWriteTokens: 2000,
    outputTokens: 8,
    cost: 1,
  }
  const events = [
    { id: 'first' },
    { id: 'first' },
    { id: 'second', agentId: 'sub', initiator: 'sub-agent' },
    { id: 'third', agentId: 'sub', initiator: 'user' },
  ]
  for (const { id, agentId, initiator } of events)
    handlers.get('assistant.usage')({ id, agentId, data: { ...data, initiator } })
})
