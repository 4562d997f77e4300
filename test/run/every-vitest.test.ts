// A short tour that CI also takes on Vitest 3.2 and 4.0, through TEST_VITEST_MODULES.
import { readdirSync } from 'node:fs'
import { describe, expect, test } from 'vitest'
import { compare } from '../support/compare.js'
import {
  allRecords,
  classes,
  named,
  project,
  projectOf,
  recordsIn,
  shared,
  succeeded,
  suiteFolder,
  summed,
} from '../support/project.js'
import { vendor } from '../support/vendor.js'

const tour = (server) => project(suiteFolder('every-vitest'), server.env)

describe.for(['forks', 'threads'])('a run on %s', (pool) => {
  const ran = shared(async () => {
    const server = await vendor()
    const env = { RUNAWAY: 'yes', SETUP_CALLS: 'yes', QUICKSTARTED_REPEAT: '2' }
    return { ...(await tour(server).run([`--pool=${pool}`], env)), bill: server.bill }
  })

  test('matches the bill, and prints its summary after Vitest’s', async () => {
    const { evidence, bill, stdout } = await ran()
    expect(evidence.run, stdout).toMatchObject({ status: 'finished', filtered: false, tests_run: 7, tests_failed: 1 })
    expect(summed(allRecords(evidence))).toEqual(summed(bill))
    expect(evidence.totals).toMatchObject({ calls: bill.length, calls_without_usage: 0 })
    expect(stdout).toMatch(/Duration[\s\S]*quickstarted: \d+ model calls/)
  })

  test('books calls to their tests, and those of shared fixtures and set-up to none', async () => {
    const { evidence } = await ran()
    expect([1, 2].map((calls) => named(evidence, `support > refunds > case ${calls}`).totals.calls)).toEqual([2, 4])
    expect(named(evidence, 'styles').totals.calls).toBe(8)
    expect(evidence.outside_tests.flatMap(recordsIn)).toHaveLength(3)
  })

  test('repeats and retries, but never retries a test that ran out of budget', async () => {
    const { evidence } = await ran()
    expect(classes(named(evidence, 'is tried again'))).toEqual(['failed', 'passed', 'passed'])
    expect(classes(named(evidence, 'runs away'))).toEqual(['budget_exhausted', 'budget_exhausted'])
    expect(named(evidence, 'runs away').totals.calls).toBe(4)
  })
})

test('records without what a pattern blanks, and replays', async () => {
  const server = await vendor()
  const app = tour(server)
  succeeded(await app.cli('run', '--mode', 'record', '-t', 'refunds|styles'))
  const calls = server.bill.length
  const saved = readdirSync(app.path('__recordings__'), { recursive: true }).filter((name) => name.endsWith('.json'))
  expect(saved.length).toBeGreaterThan(2)
  for (const name of saved) expect(app.read(`__recordings__/${name}`)).not.toContain('ORD-12345')
  succeeded(await app.cli('run', '--mode', 'replay', '-t', 'refunds|styles'))
  expect([server.bill.length, app.evidence().totals.not_billed.calls]).toEqual([calls, calls])
  expect(app.evidence().run.filtered).toBe(true)
})

test('plans and compares', async () => {
  const server = await vendor()
  const app = tour(server)
  // The file skips a test, which may be for what the global setup found.
  const plan = JSON.parse(succeeded(await app.cli('plan', '--json')).stdout)
  expect(plan).toMatchObject({ executions: 9, upper_bound: false, may_lack_tests: ['calls.test.js'] })
  expect(server.bill).toEqual([])
  const { test } = succeeded(await compare(app, '--swap', 'gpt-5=small'))
  expect(test.experiment.cases).toHaveLength(4)
  // The test that fails once is not tried again.
  expect(server.bill.filter(({ model }) => model === 'small')).toHaveLength(4)
})

test.for(['describe', 'extended test'])('a budget in the meta of a %s holds, or is refused by name', async (PLACE) => {
  const server = await vendor()
  const { code, output } = await projectOf('outcomes/options-in-meta.js', { ...server.env, PLACE }).run()
  expect([code, server.bill]).toEqual([1, []])
  expect(output).toMatch(/max_turns|meta.quickstarted on an? [\w ]+ needs Vitest 4.1/)
})
