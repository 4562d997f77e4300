import { createServer } from 'node:http'
import { createServer as createHttp2Server } from 'node:http2'
import { setTimeout as sleep } from 'node:timers/promises'
import { describe, expect, test } from 'vitest'
import {
  allRecords,
  classes,
  config,
  named,
  project,
  projectOf,
  shared,
  succeeded,
  suite,
  suiteFolder,
  summed,
} from '../support/project.js'
import { RECORD, REPLAY } from '../support/recordings.js'
import { runSuite } from '../support/run-suite.js'
import { listen, vendor } from '../support/vendor.js'

const BIG = () => ({ model: 'gpt-5', tokens: { input: 1000, output: 100, cache_read: 0, cache_write: 0 } })
const CAP = { QUICKSTARTED_MAX_RUN_TOKENS: '3000' }
const PATIENT = ['--testTimeout=30000']

describe.for([
  ['a stored prompt', 'stored-prompt.js'],
  ['a Mistral agent', 'mistral-agent.js'],
  ['Azure through undici', 'azure-through-undici.js'],
])('%s, which names no model,', ([, client]) => {
  test.for([
    ['a budget', 'client-in-loop.js', ['run', '--max-turns=1'], 1],
    ['the cap', 'client-in-loop.js', ['run', '--max-run-tokens=3000'], 3],
    ['replay', 'client-in-loop.js', ['run', '--mode=replay'], 0],
    ['plan', 'client-on-import.js', ['plan'], 0],
  ])('is held by %s', async ([, name, args, calls]) => {
    const server = await vendor(BIG)
    const app = projectOf(`escapes/${name}`, server.env, { 'call.js': suite(`escapes/clients/${client}`) })
    const { code } = await app.cli(...args, ...PATIENT)
    expect([code, server.bill.length]).toEqual([1, calls])
  })
})

describe.for([
  ['in its function', 'setup.js', 'escapes/setup-that-calls.js'],
  ['as it is imported', ['./setup'], 'escapes/setup-that-calls-on-import.js'],
])('with the plugin and projects, a root global setup that calls a model %s', ([, globalSetup, name]) => {
  const files = {
    'vitest.config.js': config({ globalSetup, projects: [{ test: { name: 'one' } }] }, {}),
    'setup.js': suite(name),
  }

  test('is captured', async () => {
    const server = await vendor()
    const { evidence } = succeeded(await projectOf('general/no-call.js', server.env, files).vitest())
    expect(evidence.outside_tests).toMatchObject([{ totals: { calls: 1 } }])
    expect(server.requests).toHaveLength(1)
  })

  test('is refused in replay', async () => {
    const server = await vendor()
    const { code } = await projectOf('general/no-call.js', server.env, files).vitest([], REPLAY)
    expect([code, server.requests]).toEqual([1, []])
  })
})

test('with the plugin and projects, global setups and teardowns run as they do without it', async () => {
  const options = {
    globalSetup: ['default-export.js', 'named-exports.js'],
    maxWorkers: 1,
    projects: [{ test: { name: 'one' } }, { extends: true, test: { name: 'two' } }],
  }
  const logWith = async (source) => {
    const app = project({ ...suiteFolder('escapes/logged-setups'), 'vitest.config.js': source })
    succeeded(await app.vitest([], { LOG: 'log.txt' }))
    return app.read('log.txt')
  }
  const without = await logWith(config(options))
  expect(without).toMatch(/one two .*given .*two-down one-down/)
  expect(await logWith(config(options, {}))).toBe(without)
})

/** The counts come a moment after the finish, in a packet of their own. */
async function unhurriedVendor() {
  const server = await vendor(BIG)
  const unhurried = createServer((request, response) => {
    const [write, end] = [response.write.bind(response), response.end.bind(response)]
    let sent = Promise.resolve()
    const later = (step) => (part) => {
      sent = sent.then(() => sleep(20)).then(() => step(part))
    }
    Object.assign(response, { write: later(write), end: later(end) })
    server.handle(request, response)
  })
  return { ...server, env: { VENDOR: (await listen(unhurried)).url } }
}

const READERS = ['openai', 'axios', 'an abort']

/** Three calls reach it. With node:http the caller can start one more while the last is still closing. */
const UP_TO_THE_CAP = expect.toBeOneOf([3, 4])

async function leaveStreams(READER, LEAVE_AT) {
  const server = await unhurriedVendor()
  const app = projectOf('escapes/left-streams.js', { ...server.env, READER, LEAVE_AT })
  return { server, ...(await app.run(PATIENT, CAP)) }
}

test.for(READERS)('a loop that leaves each stream at its finish_reason through %s is counted exactly', async (name) => {
  const { server, evidence } = await leaveStreams(name, 'finish_reason')
  expect(server.bill.length).toEqual(UP_TO_THE_CAP)
  expect([evidence.totals.calls_without_usage, summed([evidence.totals])]).toEqual([0, summed(server.bill)])
})

test.for([...READERS, 'never reading'])(
  'a loop that abandons streams midway through %s is stopped, and its counts stay unknown',
  async (name) => {
    const { server, evidence } = await leaveStreams(name, 'first chunk')
    expect([server.bill.length, evidence.run.status]).toEqual([UP_TO_THE_CAP, 'interrupted'])
    expect(evidence.totals.calls_without_usage).toBeGreaterThan(0)
  },
)

test('a dollar cap with cache tokens and no cache rate stops the run, and names the rate', async () => {
  const { code, evidence, server } = await runSuite('escapes/twenty-calls.js', {
    env: { QUICKSTARTED_MAX_RUN_USD: '0.05' },
    files: { 'pricing.toml': '[models]\n"gpt-5" = { input = 1, output = 1 }' },
    script: () => ({ tokens: { input: 10, output: 10, cache_read: 100_000, cache_write: 0 } }),
  })
  expect([code, server.bill.length, evidence.run.stop_reason]).toEqual([1, 1, expect.stringContaining('cache_read')])
})

test.for(['axios', 'axios with keep-alive', 'undici', 'fetch'])(
  '200 calls of %s that wait for two sockets are admitted as each is sent',
  async (CLIENT) => {
    const options = { args: PATIENT, env: { ...CAP, CLIENT }, script: BIG }
    const { evidence, server } = await runSuite('escapes/two-sockets.js', options)
    expect(server.bill.length).toSatisfy((calls) => calls >= 3 && calls <= 6)
    expect([allRecords(evidence).length, summed([evidence.totals])]).toEqual([server.bill.length, summed(server.bill)])
  },
)

test('parallel calls that wait for one socket all use the turns that they were given', async () => {
  const { evidence, server } = await runSuite('escapes/one-socket.js')
  expect([server.bill.length, evidence.totals.calls]).toEqual([3, 3])
  expect(evidence.tests.flatMap(classes)).toEqual(['budget_exhausted'])
})

test.for([
  ['Node', 'escapes/lock-emitter-init.js', 'EventEmitter.init'],
  ['Vitest', 'escapes/hide-fixture-context.js', 'fixtures'],
])('if a private part of %s is missing, the run says so and is not complete', async ([, sabotage, part]) => {
  const files = {
    'sabotage.js': suite(sabotage),
    'vitest.config.js': config({ execArgv: ['--import', './sabotage.js'] }),
  }
  const { evidence } = succeeded(await runSuite('general/one-call.js', { files }))
  expect(evidence.warnings).toEqual([{ code: 'missing_hook', message: expect.stringContaining(part) }])
  expect(evidence.totals.cost_status).toBe('partial')
})

test('HTTP/2 calls that wait for a stream meet the cap', async () => {
  const server = await vendor(BIG)
  const { url } = await listen(createHttp2Server({ settings: { maxConcurrentStreams: 2 } }, server.handle))
  const { evidence } = await projectOf('escapes/http2-streams.js', { VENDOR_HTTP2: url }).run([], CAP)
  expect(server.bill.length).toBeLessThanOrEqual(8)
  expect([evidence.run.status, summed([evidence.totals])]).toEqual(['interrupted', summed(server.bill)])
})

describe('in replay, with no recording', () => {
  const run = shared(() => runSuite('escapes/odd-requests.js', { env: REPLAY }))

  test.for(['a body of bytes', 'a streamed body', 'an escaped colon'])(
    'a call with %s fails its test',
    async (name) => {
      expect(classes(named((await run()).evidence, name))).toEqual(['failed'])
    },
  )

  test('no kind of body or spelling of a path goes live', async () => {
    expect((await run()).server.requests).toEqual([])
  })
})

test('spies on node:fs neither see nor break recording and replay', async () => {
  const { app, server } = succeeded(await runSuite('escapes/spies-on-fs.js', { env: { ...RECORD, ...CAP } }))
  const { evidence } = succeeded(await app.run([], REPLAY))
  expect([server.bill.length, evidence.totals.not_billed.calls]).toEqual([5, 5])
})
