import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { callsIn } from '../../src/meter/session-usage.js'
import { answer, newMeter, request, startTest, used } from '../support/meter.js'

const messages = [{ role: 'user', content: 'hello' }]
const inMode = (mode) => startTest(newMeter({ mode }))

test.for([
  ['/v1/responses', { prompt: { id: 'pmpt_1' } }],
  ['/openai/responses?api-version=1', { input: 'hello' }],
  ['/responses', { previous_response_id: 'resp_1' }],
  ['/v1/agents/completions', { agent_id: 'ag_1', messages }],
  ['/v1/chat/completions', {}],
  ['/v1/messages', { messages }],
  ['/completion', { prompt: 'hello' }],
  ['/v1/completions', { prompt: 'hello' }],
  ['/v1/embeddings', { input: 'hello' }],
  ['/api/chat', { model: 'llama', messages }],
  ['/openai/responses', null],
])('%s with %j is refused by every guard', ([path, body]) => {
  const guarded = [
    inMode('replay'),
    inMode('plan'),
    startTest(newMeter(), 'a', { max_turns: 0 }),
    startTest(newMeter({ runBudget: { max_tokens: 0 } })),
  ]
  expect(guarded.map(({ root }) => request(root, { path, body }).action)).toEqual(Array(4).fill('refuse'))
})

test.for([
  ['/api/generate', { make: 'Ford', model: 'Focus' }],
  ['/api/chat', { messages }],
  ['/messages', { text: 'hello' }],
  ['/v1/messages', { to: 'Ada', text: 'hello' }],
  ['/surveys/1/responses', { answers: [1, 2] }],
  ['/cars/interactions', { model: 'Focus', kind: 'test drive' }],
])('%s with %j is an app’s own, and leaves no trace', ([path, body]) => {
  const execution = startTest(newMeter({ mode: 'replay' }), 'a', { max_turns: 0 })
  answer(request(execution.root, { path, body }), { ok: true })
  expect([callsIn(execution.root), execution.stop]).toEqual([[], undefined])
})

test('a request that only its answer shows to be a call is booked, and can be refused from then on', () => {
  const { root } = startTest(newMeter(), 'a', { max_turns: 1 })
  const odd = { path: '/odd/completions', body: { question: 'hello' } }
  answer(request(root, odd), used(5))
  expect([root.totals().calls, request(root, odd).action]).toEqual([1, 'refuse'])
})

test('what one test learnt of a route does not change the next', () => {
  const meter = newMeter()
  const odd = { path: '/odd/completions', body: { question: 'hello' } }
  answer(request(startTest(meter, 'a').root, odd), used(5))
  const { root } = startTest(meter, 'b', { max_turns: 1 })
  answer(request(root), used(5))
  expect(request(root, odd).action).toBe('pass')
})

test('such a request fails a replay', () => {
  const execution = inMode('replay')
  answer(request(execution.root, { path: '/odder/completions', body: {} }), used(5))
  expect([callsIn(execution.root)[0].origin, execution.stop.replayMiss]).toEqual(['live', true])
})

test('a call is in the books before it goes, and a rejected one leaves them', () => {
  const { root } = startTest(newMeter())
  const admission = request(root)
  expect(callsIn(root)).toMatchObject([{ model: 'm', usage_gap: 'no_answer' }])
  answer(admission, { error: {} }, 429)
  expect([callsIn(root), root.execution.faults.standing.map(({ name }) => name)]).toEqual([[], ['429']])
})

test('no call starts once nobody would read the journal', () => {
  const meter = newMeter()
  const { root } = startTest(meter)
  rmSync(join(meter.settings.runFolder, 'open'))
  expect([request(root).error.message, callsIn(root)]).toEqual([expect.stringContaining('the run is over'), []])
})

test('a metered server’s own call takes the place and the turn of the request that it serves', () => {
  const { root } = startTest(newMeter(), 'a', { max_turns: 1 })
  const outer = request(root, { path: '/api/chat', body: { model: 'm', messages }, toMeteredServer: true })
  answer(request(root, { caller: outer.observer.sender }), used(7, 3))
  answer(outer, { model: 'm', prompt_eval_count: 7, eval_count: 3 })
  expect([callsIn(root).map(({ api }) => api), root.execution.stop]).toEqual([['chat'], undefined])
})

test('a metered server’s error on its own path is no vendor’s fault', () => {
  const { root } = startTest(newMeter())
  answer(request(root, { path: '/api/chat', body: { model: 'm', messages }, toMeteredServer: true }), {}, 500)
  expect([callsIn(root), root.execution.faults.standing]).toEqual([[], []])
})

test('a compressed request that cannot be undone is refused, as one that cannot be read is', () => {
  const compressed = {
    path: '/openai/responses',
    body: 'not an object',
    header: (name) => ({ 'content-encoding': 'zstd' })[name],
  }
  expect(request(inMode('replay').root, compressed).action).toBe('refuse')
})
