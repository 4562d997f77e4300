import { describe, expect, test } from 'vitest'
import { TEXTS } from '../suites/texts.js'
import { profile } from '../support/profile.js'

const HANDBOOK = TEXTS.prose('handbook', 3000)
const OTHER = TEXTS.prose('other', 3000)
const cache_control = { type: 'ephemeral' }

const turns = (texts) => texts.map((content, at) => ({ role: at % 2 ? 'assistant' : 'user', content }))
const tool = (name, description = name) => ({ type: 'function', function: { name, description } })
const gpt = (system, texts, counts = {}, more = {}) => ({
  body: { model: 'gpt-5', messages: [{ role: 'system', content: system }, ...turns(texts)], ...more },
  prompt: 3000 + 10 * texts.length,
  ...counts,
})
const claude = (system, texts, counts = {}, more = {}) => ({
  body: { model: 'claude-sonnet-5', system, messages: turns(texts), ...more },
  prompt: 3000 + 10 * texts.length,
  written: 0,
  ...counts,
})
const marked = (text, ttl?) => [{ type: 'text', text, cache_control: { ...cache_control, ttl } }]
const LATER = ['q', 'a', 'r']
const WROTE = { written: 3000 }

const lastBreak = (...executions) => profile(...executions).at(-1).cache_break

describe('a break', () => {
  const tools = [tool('a'), tool('b')]
  test.for([
    ['added', [...tools, tool('c')], 'c'],
    ['removed', [tool('a')], 'b'],
    ['edited', [tool('a'), tool('b', 'new')], 'b'],
    ['reordered', tools.toReversed(), undefined],
  ])('names a tool that was %s', ([change, later, name]) => {
    const found = lastBreak([gpt(HANDBOOK, ['q'], {}, { tools }), gpt(HANDBOOK, LATER, {}, { tools: later })])
    expect([found.kind, found.change, found.name]).toEqual(['tools', change, name])
  })

  test('names a system prompt that was replaced within a conversation', () => {
    expect(lastBreak([gpt(HANDBOOK, ['q']), gpt(OTHER, LATER)]).kind).toBe('system')
  })

  test.for([
    ['start', (time) => time + HANDBOOK],
    ['middle', (time) => HANDBOOK.slice(0, 900) + time + HANDBOOK.slice(900)],
    ['start of a text that repeats itself', (time) => time + 'Be kind. '.repeat(1000)],
    ['start of a Chinese text', (time) => time + TEXTS.chinese('a', 3000)],
  ])('is found across tests for a time at the %s', ([, system]) => {
    expect(lastBreak([gpt(system('9:59'), ['q'])], [gpt(system('10:00:01'), ['r'])]).kind).toBe('system')
  })

  test('is found across tests for the order of the tools', () => {
    const calls = [tools, tools.toReversed()].map((each, at) => [gpt(HANDBOOK, [`q${at}`], {}, { tools: each })])
    expect(lastBreak(...calls)).toMatchObject({ kind: 'tools', change: 'reordered' })
  })

  test('is found across tests that never mark a shared document', () => {
    const ask = (question) => [claude(undefined, [[OTHER, question].map((text) => ({ type: 'text', text }))])]
    const [, second, third] = profile(ask('a'), ask('b'), ask('c')).map(({ cache_break }) => cache_break)
    expect([second.kind, third.kind]).toEqual(['not_requested', 'not_requested'])
  })

  test('names an option that drops the cached history', () => {
    const first = claude('Hi.', [OTHER], WROTE, { cache_control })
    const second = claude('Hi.', [OTHER, 'a', 'r'], WROTE, { cache_control, tool_choice: { type: 'any' } })
    expect(lastBreak([first, second])).toMatchObject({ kind: 'messages', name: 'tool_choice', tokens: 3000 })
  })

  test.for([
    [undefined, 290, undefined],
    [undefined, 310, 'expired'],
    ['1h', 310, undefined],
    ['1h', 3700, 'expired'],
  ])('with the lifetime %s and %i seconds between calls is %s', ([ttl, at, kind]) => {
    const system = marked(HANDBOOK, ttl)
    expect(lastBreak([claude(system, ['q'], WROTE), claude(system, LATER, { ...WROTE, at })])?.kind).toBe(kind)
  })
})

test('a test that is repeated after the lifetime misses the document that it marked', () => {
  const ask = (at) => [claude('Be brief.', [[...marked(OTHER), { type: 'text', text: 'q' }]], { ...WROTE, at })]
  expect(lastBreak(ask(1), ask(400))?.kind).toBe('expired')
})

describe("a vendor's own rules", () => {
  test('a changed system prompt after 305 s is no expiry where the cache lasts a day', () => {
    const [first, second] = [
      gpt(`1${HANDBOOK}`, ['q'], {}, { model: 'gpt-5.5' }),
      gpt(`2${HANDBOOK}`, LATER, { at: 306 }, { model: 'gpt-5.5' }),
    ]
    expect(lastBreak([first, second]).kind).toBe('system')
  })

  test('Nova caches 20,000 tokens of a longer prefix', () => {
    const ask = (question) => [
      {
        path: '/model/amazon.nova-pro-v1:0/converse',
        body: { system: [{ text: HANDBOOK }], messages: [{ role: 'user', content: [{ text: question }] }] },
        prompt: 100_000,
      },
    ]
    const [, second] = profile(ask('a'), ask('b'))
    expect(second.cache_break.tokens).toBe(20_000)
    expect(second.if_fixed).toMatchObject([{ fixes: ['marker'], tokens: { input: 80_000, cache_read: 20_000 } }])
  })
})

describe('no break', () => {
  const moved = [claude('Hi.', [marked(OTHER)], WROTE), claude('Hi.', [OTHER, 'a', marked('r')], { read: 3000 })]
  const small = { prompt: 1000 }
  const silent = { more: { tokens: { input: 3000, output: 1, cache_read: null, cache_write: null } } }
  const haiku = { model: 'claude-haiku-4-5' }
  const afterMarker = (time) => [...marked(HANDBOOK), { type: 'text', text: time + TEXTS.prose('tail', 900) }]
  const fewShot = (context) => gpt('Hi.', [context, 'yes', 'example', 'no', 'question'])

  test.for(
    Object.entries({
      'a new conversation with another agent': [[gpt(HANDBOOK, ['q']), gpt(OTHER, ['r'])]],
      'another agent on the same long question': [[gpt('Route.', [OTHER]), gpt('Answer.', [OTHER])]],
      'a sub-agent with the history and its own tools': [
        [gpt(HANDBOOK, ['q']), gpt(OTHER, LATER, {}, { tools: [tool('a')] })],
      ],
      'a sub-agent with the history in a child session': [[gpt(HANDBOOK, ['q']), gpt(OTHER, LATER, { session: {} })]],
      'a sub-agent with the same instructions and fewer tools': [
        [gpt(HANDBOOK, ['q'], {}, { tools: [tool('a'), tool('b')] }), gpt(HANDBOOK, ['r'], {}, { tools: [tool('a')] })],
      ],
      'a return from a sub-agent': [[gpt(HANDBOOK, ['q']), gpt(OTHER, ['r']), gpt(HANDBOOK, LATER, { read: 2944 })]],
      'one question put to two models': [[gpt(HANDBOOK, ['q']), gpt(HANDBOOK, ['q'], {}, { model: 'gpt-5-mini' })]],
      'a moved marker': [moved],
      'a time after the marker': [
        [claude(afterMarker('1'), ['q'], { prompt: 3900, ...WROTE })],
        [claude(afterMarker('2'), ['r'], { prompt: 3900, read: 3000 })],
      ],
      'a time at the end, with the rest read': [
        [gpt(`${HANDBOOK}1`, ['q'])],
        [gpt(`${HANDBOOK}2`, ['r'], { read: 2944 })],
      ],
      'a prompt below the minimum': [[gpt(`1${HANDBOOK}`, ['q'], small), gpt(`2${HANDBOOK}`, LATER, small)]],
      'a prompt below a model’s higher minimum': [
        [claude(HANDBOOK, ['q'], {}, haiku), claude(HANDBOOK, LATER, {}, haiku)],
      ],
      'a miss by chance': [[gpt(HANDBOOK, ['q']), gpt(HANDBOOK, LATER)]],
      'calls that start together': [[gpt(`1${HANDBOOK}`, ['q'], { at: 5 })], [gpt(`2${HANDBOOK}`, ['r'], { at: 5.2 })]],
      'the sides of an ab': [[gpt(`1${HANDBOOK}`, ['q'], { side: 'a' })], [gpt(`2${HANDBOOK}`, ['q'], { side: 'b' })]],
      'a vendor that reports no cache': [[gpt(`1${HANDBOOK}`, ['q'], silent), gpt(`2${HANDBOOK}`, LATER, silent)]],
      'a mock': [[gpt(`1${HANDBOOK}`, ['q']), gpt(`2${HANDBOOK}`, LATER, { more: { origin: 'mock' } })]],
      'a gateway that adds the markers': [[claude(HANDBOOK, ['q'], WROTE), claude(HANDBOOK, LATER, { read: 3000 })]],
      'the same examples after another document': [[fewShot(HANDBOOK), fewShot(OTHER)]],
      'a history that was summarised': [[gpt('Hi.', [HANDBOOK, 'a', 'r']), gpt('Hi.', [OTHER])]],
    }),
  )('%s', ([, executions]) => {
    const records = profile(...executions)
    expect(records.map(({ prompt_parts, cache_break }) => [prompt_parts.length > 0, cache_break])).toEqual(
      records.map(() => [true, undefined]),
    )
  })
})

test.for([
  ['anthropic/claude-4.5-haiku-20251001', undefined],
  ['anthropic/claude-4.6-opus-20260205', undefined],
  ['anthropic/claude-haiku-4.5', undefined],
  ['anthropic/claude-4.6-sonnet-20260217', 'not_requested'],
  ['anthropic/claude-4-opus-20250522', 'not_requested'],
])('a prefix of 3,000 tokens meets the minimum of %s, however its name is spelt: %s', ([model, kind]) => {
  const calls = [['q'], LATER].map((texts) => gpt(HANDBOOK, texts, {}, { model }))
  expect(lastBreak(calls)?.kind).toBe(kind)
})

describe('a repeat', () => {
  const repeats = (...executions) => profile(...executions).map(({ repeated }) => repeated === true)

  test('is the same request in one execution', () => {
    expect(repeats([gpt('Hi.', ['q']), gpt('Hi.', ['q'])], [gpt('Hi.', ['q'])])).toEqual([false, true, false])
  })

  test('is not the same prompt with another seed', () => {
    expect(repeats([1, 2].map((seed) => gpt('Hi.', ['q'], {}, { seed })))).toEqual([false, false])
  })

  test('is not a request that left before the first was answered', () => {
    expect(repeats([1, 1.1, 5].map((at) => gpt('Hi.', ['q'], { at })))).toEqual([false, false, true])
  })

  test('is not the same request to another host', () => {
    expect(repeats(['one', 'other'].map((host) => gpt('Hi.', ['q'], { host })))).toEqual([false, false])
  })

  test('is not a retry of a broken answer', () => {
    const broken = { more: { usage_gap: 'network_error' } }
    expect(repeats([gpt('Hi.', ['q'], broken), gpt('Hi.', ['q'])])).toEqual([false, false])
  })

  test('is not the same words in a conversation that the vendor holds', () => {
    const call = {
      path: '/v1/responses',
      body: { model: 'gpt-5', conversation: 'conv_1', input: 'Go on.' },
      prompt: 90,
    }
    expect(repeats([call, call])).toEqual([false, false])
  })
})
