import { expect, test } from 'vitest'
import { buildEvidence } from '../../src/evidence/build.js'
import { call, execution, RATES, rawRun, rawTest } from '../support/evidence.js'
import { seeded } from '../support/random.js'

function compare(a, b) {
  const executions = [...a.map((each) => ({ ...each, side: 'a' })), ...b.map((each) => ({ ...each, side: 'b' }))]
  const { comparison } = buildEvidence(rawRun([rawTest('t', executions, { sides: ['a', 'b'] })]), RATES).tests[0]
  return { ...comparison.against_baseline.b, sides: comparison.sides }
}

const side = (input, facts = {}, more = {}) => [0, 1, 2, 3].map((n) => execution([call(input + n, 0, facts)], more))

test.for([
  [1, 0],
  [3, 70],
  [5, 70],
  [20, 70],
])('of 1,000 identical pairs with %i repetitions, at most %i name a cheaper side', ([repetitions, most]) => {
  const random = seeded(repetitions)
  const logNormal = () => Math.exp(Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random()))
  const sample = () => Array.from({ length: repetitions }, () => execution([call(Math.round(5000 * logNormal()))]))
  const named = Array.from({ length: 1000 }, () => compare(sample(), sample())).filter(
    ({ cheaper }) => cheaper !== null,
  )
  expect(named.length).toBeLessThanOrEqual(most)
})

test('a side that clearly costs less and passes as often is cheaper', () => {
  expect([compare(side(9000), side(100)).cheaper, compare(side(100), side(9000)).cheaper]).toEqual(['b', 'a'])
})

test.for([
  ['has an unpriced model', side(100, { model: 'unlisted' }), 'is unavailable'],
  ['has one among others', [...side(100), ...side(100, { model: 'unlisted' })], 'is partial'],
  ['is mocked', side(100, { origin: 'mock' }), 'has mocked calls'],
  ['always fails', side(100, {}, { classification: 'failed' }), 'never passed'],
  ['fails more often', [...side(100), ...side(100, {}, { classification: 'failed' })], 'passed less often'],
  [
    'exhausted a budget',
    [...side(100), ...side(100, {}, { classification: 'budget_exhausted' })],
    'exhausted a budget',
  ],
])('there is no verdict for a side that %s', ([, executions, reason]) => {
  expect(compare(side(9000), executions)).toMatchObject({ cheaper: null, reason: expect.stringContaining(reason) })
})

test('tokens are compared without prices, and cost per pass includes what was excluded', () => {
  expect(compare(side(9000), side(100, { model: 'unlisted' })).token_difference.mean).toBe(-8900)
  const { sides } = compare([execution([call(1000)]), execution([call(5000)], { classification: 'infra_error' })], [])
  expect(sides.a).toMatchObject({ mean_cost_usd: 0.001, cost_per_pass_usd: 0.006, excluded: 1 })
})

test.for([
  ['no price', call(5000, 0, { model: 'unlisted' })],
  ['no counts', call(null, null)],
])('cost per pass is unknown if an excluded execution has a call with %s', ([, record]) => {
  const { sides } = compare([execution([call(1000)]), execution([record], { classification: 'infra_error' })], [])
  expect(sides.a).toMatchObject({ mean_cost_usd: 0.001, cost_doubt: null, cost_per_pass_usd: null })
})
