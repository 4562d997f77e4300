import { mkdtempSync } from 'node:fs'
import { join } from 'node:path'
import { expect, inject, test } from 'vitest'
import { promptSize } from '../../src/domain/tokens.js'
import { outlineQueueFor } from '../../src/prompts/outline-queue.js'
import { profileRun } from '../../src/prompts/profile.js'
import { matchRoute } from '../../src/wire/routes.js'
import { execution, rawTest } from '../support/evidence.js'
import { seeded } from '../support/simulation.js'

const SIDES = ['a', 'b', 'c']
const CASES = 40
const route = matchRoute('POST', '/v1/chat/completions')
const textOf = (name, tokens) => `${name} `.padEnd(4 * tokens, 'word ')

/** An automatic cache. Calls leave `lanes` at a time, and read only what earlier waves left. */
function bill(slots, { lanes, misses, rules, document, perDocument }, random) {
  const folder = mkdtempSync(join(inject('installed'), 'run-'))
  const cachedIn = new Map()
  const executions = slots.map(({ side, number }, at) => {
    const wave = Math.floor(at / lanes)
    const name = `document ${Math.floor(number / perDocument)}`
    const isCached = (key) => cachedIn.get(key) < wave
    const readable = isCached(name) ? rules + document : isCached('rules') ? rules : 0
    const read = random() < misses ? 0 : readable
    for (const key of ['rules', name]) if (!cachedIn.has(key)) cachedIn.set(key, wave)
    const contents = [textOf('rules', rules), textOf(name, document), textOf(`${side} asks ${number}`, 50)]
    const messages = contents.map((content, place) => ({ role: place === 0 ? 'system' : 'user', content }))
    const request = { route, host: 'vendor', body: JSON.stringify({ model: 'gpt-5', messages }), header() {} }
    const record = {
      model: 'gpt-5',
      origin: 'live',
      api: route.format.name,
      tokens: { input: rules + document + 50 - read, output: 10, cache_read: read, cache_write: null },
      started_at: new Date(wave * 1000 + (at % lanes)).toISOString(),
      first_byte_ms: 500,
      outline: outlineQueueFor(folder).add(request, {}),
    }
    return execution([record], { side, case: `case ${number}` })
  })
  outlineQueueFor(folder).flush()
  profileRun({ tests: [{ ...rawTest('ab', executions), sides: SIDES }], outside_tests: [] }, folder)
  return executions.map(({ side, records: [record] }) => ({ side, ...record }))
}

const numbers = Array.from({ length: CASES }, (_, number) => number)
const ORDERS = {
  'case by case': numbers.flatMap((number) => SIDES.map((side) => ({ side, number }))),
  'side by side': SIDES.flatMap((side) => numbers.map((number) => ({ side, number }))),
}

/** With reads at a tenth of the price. */
const meanCost = (counts) =>
  counts.reduce((sum, { input, cache_read }) => sum + input + cache_read / 10, 0) / counts.length

const DESIGNS = Object.keys(ORDERS).flatMap((order) =>
  [1, 16].flatMap((lanes) => [0, 0.1].map((misses) => ({ order, lanes, misses }))),
)

test.for(DESIGNS)('sides that send the same cost the same, and about what each would alone: %j', (design) => {
  const random = seeded(JSON.stringify(design))
  for (let run = 0; run < 5; run++) {
    const [rules, document] = [0, 0].map(() => 1100 + Math.round(6000 * random()))
    const records = bill(ORDERS[design.order], { ...design, rules, document, perDocument: 1 }, random)
    const alone = document + 50 + rules * (design.misses + (1 - design.misses) / 10)
    for (const side of SIDES) {
      const counts = records.filter((each) => each.side === side).map(({ steady, tokens }) => steady ?? tokens)
      expect(Math.abs(meanCost(counts) / alone - 1)).toBeLessThan(design.misses > 0 ? 0.3 : 0.01)
      for (const each of counts) expect([promptSize(each), each.input >= 0]).toEqual([rules + document + 50, true])
    }
  }
})

test.for(Object.keys(ORDERS))('each side pays once for a document that four cases share, run %s', (order) => {
  const design = { lanes: 1, misses: 0, rules: 2000, document: 8000, perDocument: 4 }
  const records = bill(ORDERS[order], design, seeded(order))
  const alone = 50 + 2000 / 10 + (8000 + 3 * 800) / 4
  for (const side of SIDES) {
    const counts = records.filter((each) => each.side === side).map(({ steady, tokens }) => steady ?? tokens)
    expect(meanCost(counts)).toBeCloseTo(alone, 0)
  }
})

const marked = (text, ttl?) => ({ type: 'text', text, cache_control: { type: 'ephemeral', ttl } })

/** The steady counts of Claude's calls. Each execution is a side or `null`, a case and its calls, which are answered after half a second. */
function steadyOf(...executions) {
  const folder = mkdtempSync(join(inject('installed'), 'run-'))
  const messages = matchRoute('POST', '/v1/messages')
  const recordOf = ({ content, system, history = [], read = 0, written = 0, at, more }) => {
    const body = JSON.stringify({ model: 'claude-opus-5', system, messages: [...history, { role: 'user', content }] })
    return {
      model: 'claude-opus-5',
      origin: 'live',
      api: messages.format.name,
      tokens: { input: 10, output: 10, cache_read: read, cache_write: written },
      started_at: new Date(at * 1000).toISOString(),
      first_byte_ms: 500,
      outline: outlineQueueFor(folder).add({ route: messages, host: 'vendor', body, header() {} }, {}),
      ...more,
    }
  }
  const all = executions.map(([side, name, ...calls]) => execution(calls.map(recordOf), { side, case: name }))
  outlineQueueFor(folder).flush()
  const [plain, compared] = [all.filter(({ side }) => side === null), all.filter(({ side }) => side !== null)]
  const tests = [rawTest('plain', plain), { ...rawTest('ab', compared), sides: SIDES }]
  profileRun({ tests, outside_tests: [] }, folder)
  expect(JSON.stringify(all)).not.toContain('recorded_at')
  return all.map(({ records }) => records.map(({ steady }) => steady))
}

const asking = (question, ...before) => [...before, { type: 'text', text: question }]
const RULES = textOf('rules', 3000)
const DOCUMENT = textOf('document', 4000)

test('only the misses before the first answer are a cold start', () => {
  const call = (at, counts) => ['a', `case at ${at}`, { content: asking(`${at}?`, marked(RULES)), at, ...counts }]
  const misses = [1, 1.2, 400, 800].map((at) => call(at, { written: 3000 }))
  const reads = steadyOf(...misses, call(801, { read: 3000 })).map(([steady]) => steady?.cache_read)
  expect(reads).toEqual([3000, 3000, undefined, undefined, undefined])
})

test.for(['live', 'replay'])(
  'calls that leave together each pay for a document, and those in turn once: %s',
  (origin) => {
    const call = (question, at, counts) => {
      const times = origin === 'live' ? { at } : { at: 9000, more: { origin, recorded_at: at * 1000 } }
      return { content: asking(question, marked(DOCUMENT)), ...times, ...counts }
    }
    const read = { read: 4000 }
    const writes = steadyOf(
      ['first', 'case', call('who', 1, { written: 4000 }), call('when', 1, { written: 4000 })],
      ['together', 'case', call('who', 2, read), call('when', 2, read)],
      ['in turn', 'case', call('who', 3, read), call('when', 4, read)],
    ).map((calls) => calls.map((steady) => steady?.cache_write))
    expect(writes.slice(1)).toEqual([
      [4000, 4000],
      [4000, undefined],
    ])
  },
)

test.for([
  [undefined, undefined],
  ['1h', 4000],
])('a document with the lifetime %s is written at its own rate after rules for an hour', ([ttl, forAnHour]) => {
  const executions = [1, 2, 3].flatMap((number) => {
    const content = asking('sum up', marked(RULES, '1h'), marked(textOf(`document ${number}`, 4000), ttl))
    return [
      ['a', `case ${number}`, { content, at: 10 * number, read: 3000, written: 4000 }],
      ['b', `case ${number}`, { content, at: 10 * number + 5, read: 7000 }],
    ]
  })
  expect(steadyOf(...executions).at(-1)).toEqual([
    { input: 10, cache_read: 3000, cache_write: 4000, cache_write_1h: forAnHour },
  ])
})

const readsOf = (...executions) => steadyOf(...executions).map((calls) => calls.at(-1)?.cache_read)

test('a side pays for a document that a plain test left in the cache', () => {
  const content = asking('sum up', marked(DOCUMENT))
  const executions = [
    [null, undefined, { content, at: 1, written: 4000 }],
    ['a', 'case', { content, at: 2, read: 4000 }],
  ]
  expect(readsOf(...executions)).toEqual([undefined, 0])
})

test('the repetitions of a case pay once for its instructions', () => {
  const call = (at, counts) => ['a', 'case', { system: [marked(RULES)], content: 'hello', at, ...counts }]
  const executions = [call(1, { written: 3000 }), call(1.1, { written: 3000 }), call(5, { read: 3000 })]
  expect(readsOf(...executions)).toEqual([undefined, 3000, undefined])
})

test.for([
  [10, 3000],
  [3, undefined],
])('the instructions of four routes with %i cases each count as read: %s', ([cases, read]) => {
  const executions = Array.from({ length: 4 * cases }, (_, at) => {
    const system = [marked(textOf(`route ${at % 4}`, 3000))]
    return ['a', `case ${at}`, { system, content: `${at}?`, at: at + 1, [at < 4 ? 'written' : 'read']: 3000 }]
  })
  expect(readsOf(...executions).slice(0, 5)).toEqual([read, read, read, read, undefined])
})

test('an agent that is handed a conversation has a cold start too', () => {
  const executions = [1, 2, 3].map((at) => {
    const history = [
      { role: 'user', content: `question ${at}` },
      { role: 'assistant', content: 'Over to billing.' },
    ]
    const triage = { system: 'Pick an agent.', content: `question ${at}`, at: 10 * at }
    const billing = { system: [marked(RULES)], history, content: 'Go on.', at: 10 * at + 1 }
    return ['a', `case ${at}`, triage, { ...billing, [at === 1 ? 'written' : 'read']: 3000 }]
  })
  expect(readsOf(...executions)).toEqual([3000, undefined, undefined])
})
