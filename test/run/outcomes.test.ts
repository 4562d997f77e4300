import { expect, test } from 'vitest'
import { config, project, projectOf, suite } from '../support/project.js'
import { vendor } from '../support/vendor.js'

test('the run says what failed beside the tests that used a model', async () => {
  const app = projectOf('outcomes/every-failure.js', (await vendor()).env, {
    'b.test.js': suite('outcomes/throws-at-import.js'),
  })
  const { code, evidence } = await app.run()
  expect(code).toBe(1)
  expect(evidence.run).toMatchObject({
    tests_run: 2,
    tests_failed: 1,
    tests_skipped: 1,
    failed_without_calls: ['a.test.js > fails without a call'],
    failed_hooks: ['a.test.js'],
    failed_files: ['b.test.js'],
    unhandled_errors: 1,
  })
})

test.for([
  [{ rpm: 0 }, 'rateLimit.rpm must be a number above 0'],
  [{ rmp: 60 }, "rateLimit.rmp must be a model's limits, such as { rpm: 60 }, or be named rpm or tpm"],
  [{ 'gpt-5': { rps: 1 } }, 'rateLimit.gpt-5 has an unknown key'],
])('rateLimit %j is bad input', async ([rateLimit, message]) => {
  const { code, output } = await project({ 'vitest.config.js': config({}, { rateLimit }) }).cli('run')
  expect([code, output]).toEqual([2, expect.stringContaining(message)])
})

test.for([1, 2])('an execution of test.fails passes only if its body fails, with repeat %i', async (repeat) => {
  const app = projectOf('outcomes/expected-failures.js', (await vendor()).env)
  const { evidence } = await app.run([], { QUICKSTARTED_REPEAT: String(repeat) })
  expect(evidence.tests.map((each) => [each.outcome, each.pass_rate, each.executions.length])).toEqual([
    ['passed', 1, repeat],
    ['failed', 0, repeat],
  ])
})
