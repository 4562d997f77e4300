import { expect, test } from 'vitest'
import { call, execution, rawTest, saved } from '../support/evidence.js'
import { project } from '../support/project.js'

const trials = (name, passes, input = 1000, facts = {}) =>
  rawTest(
    name,
    Array.from({ length: 10 }, (_, n) =>
      execution([call(input, 0, facts)], { classification: n < passes ? 'passed' : 'failed' }),
    ),
  )
const dearer = { source: 'p', rates: { m: { input: 1, output: 10 }, big: { input: 5, output: 50 } } }

test.for([
  ['nothing changed', saved([trials('a', 8)]), 0, /No regression\n/],
  ['the pass rate fell', saved([trials('a', 2)]), 1, /pass rate fell \(p = 0.0230\)/],
  ['it fell by chance', saved([trials('a', 6)]), 0, /8\/10 → 6\/10/],
  ['tokens grew', saved([trials('a', 8, 1101)]), 1, /tokens grew by more than 10%/],
  ['they grew to the threshold', saved([trials('a', 8, 1100)]), 0, /\+10.0%/],
  ['replayed tokens grew', saved([trials('a', 8, 2000, { origin: 'replay' })]), 1, /replayed: after/],
  ['a dearer model came in', saved([trials('a', 8, 1000, { model: 'big' })], {}, dearer), 1, /cost grew/],
  [
    'only a price rose',
    saved([trials('a', 8)], {}, { source: 'p', rates: { m: dearer.rates.big } }),
    0,
    /No regression\n/,
  ],
  [
    'a price is missing',
    saved([trials('a', 8, 1000, { model: 'unlisted' })]),
    0,
    /Missing data: cost was not compared/,
  ],
  ['usage is missing', saved([trials('a', 8, null)]), 1, /Inconclusive/],
  [
    'the run was interrupted',
    saved([trials('a', 8)], { status: 'interrupted', stop_reason: 'cap' }),
    1,
    /AFTER was interrupted/,
  ],
  ['a test was replaced', saved([trials('b', 8)]), 1, /Added\n.*> b\n\n.*Gone.*\n.*> a/],
  ['a test was filtered out', saved([trials('b', 8)], { filtered: true }), 1, /^(?!.*Gone).*Not run in AFTER/s],
])('diff, when %s', async ([, after, code, text]) => {
  const app = project({ 'before.json': saved([trials('a', 8)]), 'after.json': after })
  expect(await app.cli('diff', 'before.json', 'after.json', '--fail-on-regression')).toMatchObject({
    code,
    stdout: expect.stringMatching(text),
  })
  expect((await app.cli('diff', 'before.json', 'after.json')).code).toBe(0)
})
