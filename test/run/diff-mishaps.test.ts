import { expect, test } from 'vitest'
import { projectOf, succeeded } from '../support/project.js'
import { vendor } from '../support/vendor.js'

const tokens = { input: 1000, output: 100, cache_write: 0, cache_read: 0 }

async function gate(name, before, after, ...args) {
  const app = projectOf(`diff/${name}.js`, (await vendor(() => ({ tokens }))).env)
  succeeded(await app.run(['--outputFile.quickstarted=before.json', ...args], before))
  const { stdout: summary } = succeeded(await app.run(['--outputFile.quickstarted=after.json', ...args], after))
  return { ...(await app.cli('diff', 'before.json', 'after.json', '--max-suite-usd', '5')), summary }
}

test.for([
  ['AFTER has an outage', {}, { HOW: '503' }, 'in AFTER, a test passed without the answer to a call (503)'],
  ['BEFORE has one', { HOW: '503' }, {}, 'in BEFORE, a test passed without the answer to a call (503)'],
  ['AFTER asks for a model that is not there', {}, { HOW: '404', POLISH: 'gpt-6' }, '(404 from gpt-6)'],
  ['a new test runs out of credit', { WITHOUT_BAD_KEY: '1' }, { THEN: '402' }, 'the answer to a call (402)'],
  ['an outage follows an error that is meant', {}, { THEN: '503' }, 'the answer to a call (503)'],
  ['AFTER skips most tests', {}, { NO_KEY: '1' }, 'AFTER skipped more tests'],
])('diff is inconclusive if %s', async ([, before, after, cause]) => {
  const { code, stdout } = await gate('optional-step', before, after)
  expect([code, stdout]).toEqual([1, expect.stringContaining(cause)])
  expect(stdout).toContain('Inconclusive')
})

test.for([
  ['429', { OUTAGE: '429' }],
  ['429', { OUTAGE: '503' }],
  ['429', { OUTAGE: '404' }],
  ['429', { FIRST: '429' }],
  ['401', { OUTAGE: '401' }],
])('a %s that a test provokes in both runs does not hide %j', async ([MEANT, outage]) => {
  const { code, stdout } = await gate('provoked-limit', { MEANT }, { MEANT, ...outage })
  expect([code, stdout]).toEqual([1, expect.stringContaining('in AFTER, a test passed without the answer')])
})

test.for([
  ['429', {}],
  ['401', { OUTAGE: '429', RETRY: '1' }],
  ['404', { OUTAGE: '503', RETRY: '1' }],
])('a %s that a test provokes in both runs passes with %j', async ([MEANT, mishap]) => {
  succeeded(await gate('provoked-limit', { MEANT }, { MEANT, ...mishap }))
})

test('a call that fails in both runs is meant to, and the summary counts it', async () => {
  const { summary } = succeeded(await gate('optional-step', {}, {}))
  expect(summary).toContain('1 execution passed without the answer to a call (401)')
})

test('a retry of a whole experiment, or after an outage, is no growth', async () => {
  const { summary } = succeeded(await gate('retried', {}, { FLAKY: '1' }, '--retry=1'))
  expect(summary).toContain('123 model calls')
})

test('a new test that provokes an error passes the ceiling', async () => {
  succeeded(await gate('optional-step', { WITHOUT_BAD_KEY: '1' }, {}))
})

test('a request that is answered after a setting is changed has not failed', async () => {
  const { summary } = succeeded(await gate('optional-step', {}, { HOW: '429', THEN_DEFAULT: '1' }))
  expect(summary).toContain('1 execution passed without')
})
