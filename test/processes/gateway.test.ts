import { createServer } from 'node:http'
import { connect } from 'node:net'
import { describe, expect, test } from 'vitest'
import { named, projectOf, recordsOf, shared, succeeded, suiteFolder, summed } from '../support/project.js'
import { expectBilled, expectFreeReplay, expectStoppedAt, recordAndReplay } from '../support/three-ways.js'
import { PYTHON } from '../support/tools.js'
import { listen, vendor } from '../support/vendor.js'

const PATIENT = ['--testTimeout=60000']

async function gatewayProject(name, env = {}) {
  const server = await vendor()
  return { server, app: projectOf(`gateway/${name}`, { ...server.env, ...env }, suiteFolder('children')) }
}

describe.skipIf(!PYTHON)('Python’s openai package, through env() and under spawnSync', () => {
  const runs = shared(async () => {
    const { app, server } = await gatewayProject('python-agent.js', { PYTHON })
    return recordAndReplay(app, server, PATIENT)
  })

  test('is metered as billed', async () => expectBilled(await runs()))

  test('has its process and API on each call', async () => {
    const records = recordsOf((await runs()).live.tests[0])
    expect(records.map(({ process, api }) => `${process} ${api}`)).toEqual(['python chat', 'python responses-stream'])
  })

  test('leaves no doubt about its cost', async () => {
    const { totals, warnings } = (await runs()).live
    expect([totals.cost_status, warnings]).toEqual(['complete', []])
  })

  test('replays with no call', async () => expectFreeReplay(await runs()))

  test('stops at exactly max_turns', async () => {
    const { app, server } = await gatewayProject('python-agent.js', { PYTHON })
    await expectStoppedAt(3, app, server, PATIENT)
  })
})

test('env() sets the proxy, and base URLs only for the vendors that the environment mentions', async () => {
  const { app } = await gatewayProject('environments.js')
  expect(succeeded(await app.run()).evidence.tests).toEqual([])
})

describe('the gateway forwards', () => {
  const run = shared(async () => {
    const { app, server } = await gatewayProject('paths.js', { OPENAI_API_KEY: 'dummy', ANTHROPIC_API_KEY: 'dummy' })
    return { server, ...(await app.run()) }
  })

  test('only its own path, to below the named upstream', async () => {
    const { server } = succeeded(await run())
    expect(server.requests.map(({ path }) => path)).toEqual(['/base/v1/messages'])
  })

  test('a request as it was sent', async () => {
    const { url, requests } = (await run()).server
    const headers = { host: new URL(url).host, 'x-own': 'kept', 'content-length': '17', connection: 'keep-alive' }
    expect([requests.at(-1).raw, requests.at(-1).headers]).toEqual(['{"model":"gpt-5"}', headers])
  })
})

describe('calls through the gateway', () => {
  const runs = shared(async () => {
    const { app, server } = await gatewayProject('seen-twice.js')
    return recordAndReplay(app, server, PATIENT)
  })

  test.for([
    ['from the test', 'own', 1],
    ['from a Node child', 'child', 2],
    ['to a server of the suite', 'relay', 1],
  ])('count once %s', async ([, name, calls]) => {
    expect(named((await runs()).live, name).totals.calls).toBe(calls)
  })

  test('are metered as billed', async () => expectBilled(await runs()))

  test('replay with no call', async () => expectFreeReplay(await runs()))
})

test.skipIf(!PYTHON)('a call that a server in Python passes on through the gateway counts once', async () => {
  const server = await vendor(() => ({ tokens: { input: 100, output: 10, cache_write: 0, cache_read: 0 } }))
  const app = projectOf('gateway/python-relay.js', { ...server.env, PYTHON }, suiteFolder('children'))
  const { totals } = succeeded(await app.run(PATIENT)).evidence
  expect([totals.calls, summed([totals])]).toEqual([3, summed(server.bill)])
})

const oddHops = shared(async () => (await (await gatewayProject('odd-hops.js')).app.run(PATIENT)).evidence)

test.for([
  ['a client that offers to upgrade to HTTP/2', ['counted', 'counted']],
  ['a redirect that leads past the gateway', ['unmetered']],
  ['an answer that announces trailers, to a client that can take none', []],
  ['a relay on a Unix socket', ['counted']],
  ['a relay behind a forwarded port', ['counted']],
  ['a relay that handles Expect itself', ['counted']],
])('%s has the records %j', async ([name, expected]) => {
  const found = named(await oddHops(), name)
  expect([found.outcome, recordsOf(found).map(({ usage_gap }) => usage_gap ?? 'counted')]).toEqual(['passed', expected])
})

describe('the gateway streams as the vendor does, and passes on', () => {
  const run = shared(async () => {
    const { app, server } = await gatewayProject('troubled-streams.js')
    const watcher = await listen(createServer((_request, response) => response.end(String(server.dropped.length))))
    return succeeded(await app.run(PATIENT, { WATCHER: watcher.url }))
  })
  const execution = async (name) => named((await run()).evidence, name).executions[0]

  test('cancellation', async () => {
    expect((await execution('cancels')).records).toMatchObject([{ usage_gap: 'abandoned' }])
  })

  test('breakage', async () => {
    expect((await execution('breaks')).records).toMatchObject([{ usage_gap: 'network_error' }])
  })

  test('rejection', async () => {
    expect(await execution('is rejected')).toMatchObject({ records: [], rejected: [{ status: 429 }] })
  })
})

test('concurrent tests and their children each have an address of their own', async () => {
  const { app, server } = await gatewayProject('concurrent-children.js')
  const { evidence } = succeeded(await app.run(PATIENT))
  expect(evidence.tests.map(({ executions }) => executions[0].children[0].totals.calls)).toEqual([1, 2, 3, 4])
  expect(summed([evidence.totals])).toEqual(summed(server.bill))
})

test('the gateway goes through the environment’s proxy', async () => {
  const { app, server } = await gatewayProject('behind-a-proxy.js')
  const asked = []
  const proxy = createServer().on('connect', ({ url }, socket) => {
    asked.push(url)
    const upstream = connect(Number(new URL(server.url).port), '127.0.0.1')
    socket.on('error', () => {}).write('HTTP/1.1 200 OK\r\n\r\n')
    socket.pipe(upstream).pipe(socket)
  })
  const { evidence } = succeeded(await app.run([], { http_proxy: (await listen(proxy)).url }))
  expect([asked, server.bill.length, summed([evidence.totals])]).toEqual([
    ['vendor.invalid:80'],
    1,
    summed(server.bill),
  ])
})
