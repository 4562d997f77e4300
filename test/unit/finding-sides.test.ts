import { expect, test } from 'vitest'
import { buildEvidence } from '../../src/evidence/build.js'
import { toTerminal } from '../../src/views/document.js'
import { findingBlocks } from '../../src/views/findings.js'
import { call, execution, RATES, rawRun, rawTest } from '../support/evidence.js'
import { abTest } from '../support/experiment.js'

const repeating = (tokens, side = null) =>
  execution([call(tokens, 0, { finish_reason: 'stop', repeated: true })], { side })
const sound = (tokens, side) => execution([call(tokens, 0, { finish_reason: 'stop' })], { side })
const evidenceOf = (...tests) => buildEvidence(rawRun(tests), RATES)
const printed = (...tests) => toTerminal(findingBlocks(evidenceOf(...tests), 3))

test('each side has findings of its own', () => {
  const { findings } = evidenceOf(abTest([sound(500, 'terse'), repeating(1000, 'curt'), repeating(3000, 'verbose')]))
  expect(findings).toMatchObject([
    { side: 'verbose', tokens: 3000, saving_usd: 0.003 },
    { side: 'curt', tokens: 1000, saving_usd: 0.001 },
  ])
})

test('a finding in a plain test or in shared hooks has no side', () => {
  const { findings } = evidenceOf(rawTest('plain', [repeating(10)]), abTest([sound(1, 'terse'), repeating(10)]))
  expect(findings.map((finding) => 'side' in finding)).toEqual([false, false])
})

test("a side's waste is not diluted by the other sides' tokens", () => {
  const prompt_parts = [{ kind: 'tool_result', name: 'search', tokens: 2000, resent: 2000 }]
  const resending = execution([call(2000, 0, { prompt_parts }), call(2000, 0, { prompt_parts })], { side: 'terse' })
  const { findings } = evidenceOf(abTest([resending, sound(100_000, 'verbose')]))
  expect(findings).toMatchObject([{ code: 'large_tool_result', side: 'terse' }])
})

test('the summary names the side', () => {
  expect(printed(abTest([sound(500, 'terse'), repeating(1000, 'curt')]))).toContain('in "experiment" (side curt):')
})

test('sides that share a cause are one test in the summary', () => {
  const experiment = abTest([repeating(1000, 'curt'), repeating(3000, 'verbose')])
  expect(printed(experiment, rawTest('plain', [repeating(10)]))).toContain(
    '(4,010 tokens) in "experiment" (sides verbose, curt) and 1 more test:',
  )
})

test.for([
  [
    {},
    'output',
    'The output of m is a large part of the cost. Ask for shorter answers, or test a cheaper model: quickstarted compare --swap m=CHEAPER',
  ],
  [{ reasoning_tokens: 250 }, 'reasoning', expect.stringContaining('Try a lower effort')],
])('output that dominates a bill is a finding: %j', ([more, code, message]) => {
  const spending = (input) =>
    rawTest(String(input), [execution([call(input, 300, { finish_reason: 'stop', ...more })])])
  const { findings } = evidenceOf(spending(4000), spending(40_000))
  expect(findings).toMatchObject([{ code, message, tokens: 300, saving_usd: null }])
})

test('the output of a swapped call is that of the model that made it', () => {
  const swapped = call(10, 300, { finish_reason: 'stop', requested_model: 'm', swapped_from: 'large' })
  const { findings } = evidenceOf(abTest([execution([swapped], { side: 'm' })]))
  expect(findings).toMatchObject([{ message: expect.stringContaining('The output of m ') }])
})

test.for([
  ['repeated_request', { repeated: true }],
  ['cut_off', { finish_reason: 'length', asked_again: { cache_read: 0 } }],
])('%s saves the same whether or not the answer reports its cost', ([code, facts]) => {
  const findingsWith = (more) =>
    evidenceOf(rawTest('a', [execution([call(1000, 10, { finish_reason: 'stop', ...facts, ...more })])])).findings
  const [{ saving_usd }] = findingsWith({})
  expect(saving_usd).toBeGreaterThan(0)
  expect(findingsWith({ reported_cost_usd: saving_usd })).toMatchObject([{ code, saving_usd }])
})
