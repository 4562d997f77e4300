import { expect, test } from 'vitest'
import { call, execution, rawTest, saved } from '../support/evidence.js'

const IMPORTED = { input: 2, output: 8, vendor: 'openai' }

test.for([
  ['other rates', 'm', 1, ['unused_entry']],
  ['the same rates', 'm', 2, []],
  ['a name that no call asked for', 'm-2027-01-01', 1, []],
])('an entry behind an imported one, with %s', ([, requested_model, input, codes]) => {
  const record = call(10, 10, { model: 'm-2027-01-01', requested_model, vendor: 'openai' })
  const rates = { 'm-2027-01-01': IMPORTED, m: { input, output: 8 } }
  const { warnings } = JSON.parse(saved([rawTest('a', [execution([record])])], {}, { source: 'pricing.toml', rates }))
  expect(warnings.map(({ code }) => code)).toEqual(codes)
})
