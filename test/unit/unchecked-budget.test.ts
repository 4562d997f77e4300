import { expect, test } from 'vitest'
import { buildEvidence } from '../../src/evidence/build.js'
import { RATES, rawRun } from '../support/evidence.js'
import { abTest, compared, dataset } from '../support/experiment.js'

const stoppedOn = (model) => () => ({
  classification: 'budget_exhausted',
  exhausted_budget: 'max_usd',
  record: { model },
})
const verdictOn = (b) => compared(dataset(20, { a: () => ({}), b })).against_baseline.b

test('a side that spent its dollars is worse', () => {
  expect(verdictOn(stoppedOn('m'))).toMatchObject({ better: 'a', withheld: null })
})

test('a side whose budget in dollars stopped it for lack of a price is not', () => {
  expect(verdictOn(stoppedOn('unlisted'))).toMatchObject({ better: null, withheld: expect.stringContaining('"b"') })
})

test('nor is it once the run has been repriced', () => {
  const saved = buildEvidence(rawRun([abTest(dataset(20, { a: () => ({}), b: stoppedOn('unlisted') }))]), RATES)
  const [{ comparison }] = buildEvidence(saved, { ...RATES, rates: { ...RATES.rates, unlisted: RATES.rates.m } }).tests
  expect(comparison).toMatchObject({ recommended: null, against_baseline: { b: { better: null } } })
})
