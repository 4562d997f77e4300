import { expect, test } from 'vitest'
import { compared, dataset } from '../support/experiment.js'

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
