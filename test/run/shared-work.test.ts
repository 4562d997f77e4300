import { describe, expect, test } from 'vitest'
import { allRecords, classes, recordsOf, shared, succeeded, suite, summed } from '../support/project.js'
import { RECORD, REPLAY } from '../support/recordings.js'
import { runSuite } from '../support/run-suite.js'
import { vendor } from '../support/vendor.js'

const PATIENT = '--testTimeout=30000'

const runWithQueue = (name, queue, args = []) =>
  runSuite(`shared-work/${name}`, {
    args: [PATIENT, ...args],
    files: { 'queue.js': suite(`shared-work/queues/${queue}.js`) },
  })

const promptsOf = (server, test) =>
  recordsOf(test)
    .map(({ id }) => server.bill[id.split('-')[1] - 1].body.messages[0].content)
    .join('')

test.for([
  ['langchain', 'forks'],
  ['p-queue', 'forks'],
  ['p-queue-subclass', 'forks'],
  ['bottleneck', 'forks'],
  ['bottleneck-callbacks', 'forks'],
  ['p-limit', 'forks'],
  ['p-queue', 'vmThreads'],
  ['bottleneck', 'vmThreads'],
])('concurrent tests that share %s in the %s pool each get their own calls', async ([queue, pool]) => {
  const { server, evidence } = await runWithQueue('concurrent-budgets.js', queue, [`--pool=${pool}`])
  expect(evidence.tests.map((each) => [promptsOf(server, each), ...classes(each)])).toEqual([
    ['aa', 'budget_exhausted'],
    ['b', 'passed'],
    ['cc', 'passed'],
  ])
})

describe('calls from a queue that an earlier test started', () => {
  const run = shared(() => runWithQueue('unbound-jobs.js', 'home-made'))

  test('are uncertain', async () => {
    const attributions = allRecords((await run()).evidence).map(({ attribution }) => attribution)
    expect(attributions).toEqual([undefined, undefined, ...Array(4).fill('uncertain')])
  })

  test('go, since they fit in the budgets', async () => {
    succeeded(await run())
  })

  test('are in the totals', async () => {
    const { evidence, server } = await run()
    expect(summed([evidence.totals])).toEqual(summed(server.bill))
  })

  test('put the tests that ran meanwhile in doubt', async () => {
    const doubts = (await run()).evidence.tests.map(({ executions }) => executions[0].attribution_doubt)
    expect(doubts).toEqual([undefined, true, true])
  })

  test('get a warning that names both tests and usage.bind', async () => {
    expect((await run()).evidence.warnings.map(({ message }) => message)).toEqual(
      ['b', 'c'].map((name) => expect.stringMatching(new RegExp(`"a".*"${name}".*usage\\.bind`))),
    )
  })
})

describe('through such a queue', () => {
  test('a runaway gets no more than the budgets have left, though it swallows its errors', async () => {
    const { server, evidence, output } = await runWithQueue('runaway-job.js', 'home-made')
    expect([server.bill.length, ...evidence.tests.map(classes)]).toEqual([6, ['passed'], ['budget_exhausted']])
    expect(output).toContain('the budget max_turns has no room for this call')
  })

  test('a runaway among concurrent tests stops them all', async () => {
    const { server, evidence } = await runWithQueue('runaway-beside-others.js', 'home-made')
    const results = evidence.tests.map(({ executions: [{ classification, missing }] }) => [classification, missing])
    expect([server.bill.length, ...results]).toEqual([8, ...Array(2).fill(['budget_exhausted', 'interrupted'])])
  })

  test('tests that use their whole budgets pass, with judges and calls in the background', async () => {
    const { server } = succeeded(await runWithQueue('jobs-within-budgets.js', 'home-made'))
    expect(server.bill).toHaveLength(14)
  })
})

test('sides that share such a queue get no verdict on cost', async () => {
  const { evidence } = await runWithQueue('unbound-sides.js', 'home-made')
  const { against_baseline, recommended } = evidence.tests[0].comparison
  expect([against_baseline.y.cheaper, against_baseline.y.cost_difference_usd, recommended]).toEqual([null, null, null])
})

test('usage.bind gives each test its own calls from that queue', async () => {
  const { server, evidence } = await runWithQueue('bound-jobs.js', 'home-made')
  expect([evidence.tests.map((each) => promptsOf(server, each)), evidence.warnings]).toEqual([['aa', 'bb', 'cc'], []])
})

test('the strays of a test that timed out are its own', async () => {
  const { evidence } = await runSuite('shared-work/call-after-timeout.js', { args: [PATIENT] })
  expect([evidence.tests.map(({ name }) => name), allRecords(evidence)[0].attribution]).toEqual([['slow'], undefined])
})

describe.for([
  ['with isolation', []],
  ['without isolation', ['--no-isolate', '--maxWorkers=1']],
])('%s, shared fixtures', ([, args]) => {
  const run = shared(async () => {
    const files = {
      'fixtures.js': suite('shared-work/fixtures.js'),
      'b.test.js': suite('shared-work/uses-fixtures.js'),
    }
    return succeeded(await runSuite('shared-work/uses-fixtures.js', { args, files, env: RECORD }))
  })

  test('count outside tests', async () => {
    const { evidence, server } = await run()
    expect(evidence.tests.map((each) => promptsOf(server, each))).toEqual(Array(4).fill('own'))
    expect(summed([evidence.totals])).toEqual(summed(server.bill))
    expect(server.requests).toHaveLength(evidence.totals.calls)
  })

  test.for([
    ['in a whole run', []],
    ['for a later test of the first file', ['a.test', '-t', 'second']],
    ['for a later test of the second file', ['b.test', '-t', 'second']],
  ])('replay %s', async ([, filter]) => {
    const { app } = await run()
    const server = await vendor()
    succeeded(await app.run([...args, ...filter], { ...REPLAY, ...server.env }))
    expect(server.requests).toEqual([])
  })
})
