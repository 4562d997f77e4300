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
  profileRun({ tests: [rawTest('ab', executions)], outside_tests: [] }, folder)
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
