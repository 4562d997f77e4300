import { chmodSync, mkdirSync, symlinkSync } from 'node:fs'
import { describe, expect, test } from 'vitest'
import {
  allRecords,
  classes,
  config,
  named,
  projectOf,
  recordsOf,
  shared,
  succeeded,
  suite,
  suiteFolder,
  summed,
} from '../support/project.js'
import { expectBilled, expectFreeReplay, expectStoppedAt, recordAndReplay } from '../support/three-ways.js'
import { vendor } from '../support/vendor.js'

async function childProject(name, { files = {}, env = {}, script = undefined } = {}) {
  const server = await vendor(script)
  const app = projectOf(`node-children/${name}`, { ...server.env, ...env }, { ...suiteFolder('children'), ...files })
  return { app, server }
}

const PATIENT = ['--testTimeout=60000', '--hookTimeout=60000']
const GLOBAL_SETUP = { 'vitest.config.js': config({ globalSetup: 'setup.js' }) }

const promptsOf = (server, test) =>
  recordsOf(test).map(({ id }) => server.bill.find((call) => id === `chatcmpl-${call.id}`).body.messages[0].content)

describe.for([
  ['an MCP server over stdio', 'long-lived-child.js', { STARTER: 'mcpServer' }, 'mcp-server.js'],
  ['a server child', 'long-lived-child.js', { STARTER: 'webServer' }, 'web-server.js'],
  ['a worker thread', 'long-lived-child.js', { STARTER: 'workerThread' }, 'worker thread thread.js'],
  ['a child of execFileSync', 'blocking-child.js', {}, 'agent.js'],
])('%s', ([, file, env, name]) => {
  const runs = shared(async () => {
    const { app, server } = await childProject(file, { env })
    return recordAndReplay(app, server, PATIENT)
  })

  test('is metered as billed', async () => expectBilled(await runs()))

  test('is named on its calls', async () => {
    expect(recordsOf((await runs()).live.tests[0]).map(({ process }) => process)).toEqual([name, name])
  })

  test('leaves no doubt about its cost', async () => {
    const { totals, warnings } = (await runs()).live
    expect([totals.cost_status, warnings]).toEqual(['complete', []])
  })

  test('replays with no call', async () => expectFreeReplay(await runs()))

  test('stops at exactly max_turns', async () => {
    const { app, server } = await childProject(file, { env })
    await expectStoppedAt(3, app, server, PATIENT)
  })
})

const WAYS = [
  'spawn',
  'fork',
  'exec',
  'execSync',
  'spawnSync with its own env',
  'a grandchild with its own env',
  'npx',
  'an npm script that sets NODE_OPTIONS',
  'execa',
  'a thread with its own env and flags',
  'a thread of a child with a V8 flag',
]

describe.for(['forks', 'threads', 'vmForks'])('in the %s pool', (pool) => {
  const run = shared(async () => {
    const scripts = { agent: 'NODE_OPTIONS="--no-warnings" node agent.js' }
    const files = {
      ...suiteFolder('node-children/every-way'),
      'package.json': JSON.stringify({ type: 'module', scripts }),
      '.npmrc': 'update-notifier=false',
    }
    const { app, server } = await childProject('every-way/a.test.js', { files })
    chmodSync(app.path('agent.js'), 0o755)
    mkdirSync(app.path('node_modules/.bin'), { recursive: true })
    symlinkSync(app.path('agent.js'), app.path('node_modules/.bin/local-agent'))
    return { server, ...succeeded(await app.run([...PATIENT, `--pool=${pool}`])) }
  })

  test.for(WAYS)('%s books to its test', async (name) => {
    expect(named((await run()).evidence, name).totals.calls).toBe(2)
  })

  test('all ways of starting a child together match the bill', async () => {
    const { server, evidence } = await run()
    expect(evidence.tests.map(({ name }) => name)).toEqual(WAYS)
    expect([summed([evidence.totals]), evidence.totals.cost_status]).toEqual([summed(server.bill), 'complete'])
  })
})

test('twenty concurrent tests, each with its own child, get exactly their own calls', async () => {
  const { app, server } = await childProject('a-child-each.js')
  const { evidence } = succeeded(await app.run([...PATIENT, '--maxConcurrency=20']))
  expect(evidence.tests).toHaveLength(20)
  for (const each of evidence.tests) expect(promptsOf(server, each)).toEqual([`${each.name} 1`, `${each.name} 2`])
})

describe.for(['mcpServer', 'webServer', 'workerThread'])('a %s that outlives its first test', (STARTER) => {
  const run = shared(async () => {
    const { app, server } = await childProject('outlives-its-test.js', { env: { STARTER } })
    return { server, ...succeeded(await app.run(PATIENT)) }
  })

  test('books to the test that it serves, with no warning', async () => {
    const { server, evidence } = await run()
    expect(evidence.tests.map((each) => promptsOf(server, each).join())).toEqual(['a 1,a 2', 'b 1,b 2', 'c 1,c 2'])
    expect(evidence.warnings).toEqual([])
  })

  test('books to the step of that test', async () => {
    const { evidence } = await run()
    expect(evidence.tests.map(({ executions }) => executions[0].children[0].totals.calls)).toEqual([2, 2, 2])
  })
})

describe('a runaway in a shared child', () => {
  const run = shared(async () => {
    const { app, server } = await childProject('runaway-in-shared-child.js')
    const { evidence } = await app.run(PATIENT)
    return { server, tests: evidence.tests.map((each) => [each.outcome, ...promptsOf(server, each)]) }
  })

  test('is stopped for good', async () => {
    const { server, tests } = await run()
    expect(tests[0]).toEqual(['failed', 'for ever', 'for ever'])
    expect(server.bill).toHaveLength(4)
  })

  test('leaves the next test its own calls', async () => {
    expect((await run()).tests.slice(1)).toEqual([['passed', 'next 1', 'next 2']])
  })
})

test('concurrent tests that share a server child each get their own calls', async () => {
  const { app, server } = await childProject('concurrent-over-http.js')
  const { evidence } = succeeded(await app.run(PATIENT))
  const askers = (each) => promptsOf(server, each).map(([letter]) => letter)
  expect(evidence.tests.map((each) => askers(each).join(''))).toEqual(['aaaa', 'bbbb', 'cccc'])
})

describe('concurrent tests that share a child over stdio', () => {
  const run = shared(async () => {
    const { app, server } = await childProject('concurrent-over-stdio.js')
    return { server, ...succeeded(await app.run(PATIENT)) }
  })

  test('get no certain attribution', async () => {
    const { evidence } = await run()
    expect(allRecords(evidence).map(({ attribution }) => attribution)).toEqual(Array(4).fill('uncertain'))
    expect(evidence.tests.map(({ executions }) => executions[0].attribution_doubt)).toEqual([true, true])
  })

  test('still match the bill together', async () => {
    const { server, evidence } = await run()
    expect(summed([evidence.totals])).toEqual(summed(server.bill))
  })
})

test('the calls of a child that concurrent tests reach by WebSocket are marked uncertain', async () => {
  const files = { 'socket-server.js': suite('node-children/socket-server.js') }
  const { app } = await childProject('concurrent-over-websocket.js', { files })
  const { evidence } = succeeded(await app.run(PATIENT))
  expect(allRecords(evidence).map(({ attribution }) => attribution)).toEqual(['uncertain', 'uncertain'])
})

describe('a server that a global setup spawns', () => {
  const runs = shared(async () => {
    const files = {
      ...GLOBAL_SETUP,
      'setup.js': suite('node-children/setup-starts-the-app.js'),
      'b.test.js': suite('node-children/asks-the-app.js'),
    }
    const { app, server } = await childProject('asks-the-app.js', { files })
    return { server, ...(await recordAndReplay(app, server)) }
  })

  test('is metered as billed', async () => expectBilled(await runs()))

  test('books to the tests of every file', async () => {
    const { server, live } = await runs()
    expect(live.tests.map((each) => promptsOf(server, each).join())).toEqual(['a 1,a 2', 'b 1,b 2'])
  })

  test('replays with no call', async () => expectFreeReplay(await runs()))
})

test('several children and their test share one budget, to the call', async () => {
  const { app, server } = await childProject('one-budget.js')
  const { evidence } = await app.run(PATIENT)
  expect([server.bill.length, evidence.totals.calls, evidence.tests.flatMap(classes)]).toEqual([
    25,
    25,
    ['budget_exhausted'],
  ])
})

test('the run cap stops a child', async () => {
  const tokens = { input: 90, output: 10, cache_read: 0, cache_write: 0 }
  const { app, server } = await childProject('child-in-a-shell.js', { script: () => ({ tokens }) })
  const { evidence } = await app.run(PATIENT, { LOOP: '1', QUICKSTARTED_MAX_RUN_TOKENS: '500' })
  expect([server.bill.length, evidence.totals.calls, evidence.run.status]).toEqual([5, 5, 'interrupted'])
})

test('max_seconds aborts a child’s call while its test is blocked', async () => {
  const { app, server } = await childProject('blocked-for-two-seconds.js', { script: () => ({ hang: true }) })
  const { evidence } = await app.run()
  expect(evidence.tests[0].executions).toMatchObject([
    { exhausted_budget: 'max_seconds', records: [{ usage_gap: 'abandoned' }] },
  ])
  expect(server.dropped).toEqual([1])
})

test('a killed child loses nothing', async () => {
  const { app, server } = await childProject('killed-child.js', { script: ({ id }) => ({ hang: id === 2 }) })
  const { evidence } = succeeded(await app.run(PATIENT))
  expect(evidence.totals).toMatchObject({
    calls: server.bill.length,
    calls_without_usage: 1,
    tokens: { input: 101 },
    cost_status: 'partial',
  })
})

describe('with the same request recorded from two children', () => {
  const runs = shared(async () => {
    const env = { PROMPT: 'same', WANTED: 'answer 1,answer 2\nanswer 3,answer 4\n' }
    const { app, server } = await childProject('same-request-twice.js', { env })
    const replayed = await recordAndReplay(app, server, PATIENT)
    const missed = await app.run(PATIENT, { PROMPT: 'other', WANTED: '', QUICKSTARTED_MODE: 'replay' })
    return { server, replayed, missed }
  })

  test('the answers replay in their order', async () => expectFreeReplay((await runs()).replayed))

  test('a child’s miss fails the test, with no call', async () => {
    const { server, missed } = await runs()
    const { failure } = missed.evidence.tests[0].executions[0]
    expect([missed.code, failure.kind, server.requests.length]).toEqual([1, 'replay_miss', 4])
  })
})

test('under plan a child makes no call', async () => {
  const files = { ...GLOBAL_SETUP, ...suiteFolder('node-children/outside-tests') }
  const { app, server } = await childProject('outside-tests/a.test.js', { files })
  succeeded(await app.cli('plan'))
  expect(server.requests).toEqual([])
  succeeded(await app.run(PATIENT))
  expect(server.requests).toHaveLength(4)
})
