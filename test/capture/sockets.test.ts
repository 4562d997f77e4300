import { describe, expect, test } from 'vitest'
import { HAS_NAMESPACES, isolatedProject } from '../support/namespace.js'
import { allRecords, classes, projectOf, shared, succeeded, suite, summed } from '../support/project.js'
import { socketVendor } from '../support/socket-vendor.js'

// Node 20 has the global WebSocket behind a flag.
const GLOBAL_SOCKET = globalThis.WebSocket ? {} : { NODE_OPTIONS: '--experimental-websocket --no-warnings' }

async function run(name, env = {}) {
  const server = await socketVendor()
  const app = projectOf(`sockets/${name}`, { ...server.env, ...GLOBAL_SOCKET }, { 'sockets.js': suite('sockets.js') })
  return { server, ...(await app.run(['--testTimeout=20000'], env)) }
}

describe('responses on a vendor’s socket', () => {
  const twoEach = shared(async () => succeeded(await run('two-responses.js')))

  test('are booked to their tests as billed', async () => {
    const { server, evidence } = await twoEach()
    expect(evidence.tests.map(({ totals }) => summed([totals]))).toEqual(
      Array.from({ length: 10 }, (_, at) => summed(server.bill.slice(2 * at, 2 * at + 2))),
    )
  })

  test('are each a call, priced by its model', async () => {
    const { totals, models } = (await twoEach()).evidence
    expect([totals.calls, totals.cost_status, Object.keys(models)]).toEqual([20, 'complete', ['gpt-5']])
  })
})

test('max_turns refuses the next response and closes the socket', async () => {
  const { server, evidence } = await run('endless-responses.js')
  expect(evidence.tests.map((each) => [each.totals.calls, ...classes(each)])).toEqual(
    Array(10).fill([3, 'budget_exhausted']),
  )
  expect([server.bill.length, summed([evidence.totals])]).toEqual([30, summed(server.bill)])
})

test('replay refuses every socket before any response', async () => {
  const { server, evidence, output } = await run('two-responses.js', { QUICKSTARTED_MODE: 'replay' })
  expect([server.bill, evidence.tests.map(({ outcome }) => outcome)]).toEqual([[], Array(10).fill('failed')])
  expect(output).toContain('a call over a WebSocket cannot be recorded or replayed')
})

describe('responses that the vendor starts by itself', () => {
  const capped = shared(() => run('endless-audio.js', { QUICKSTARTED_MAX_RUN_TOKENS: '400' }))

  test('end when the cap closes the socket', async () => {
    const { server, evidence } = await capped()
    expect([server.bill.length, evidence.run.status]).toEqual([4, 'interrupted'])
  })

  test('count, the last one without its usage', async () => {
    const { server, evidence } = await capped()
    expect(evidence.totals).toMatchObject({ calls: 4, calls_without_usage: 1, cost_status: 'partial' })
    expect(summed([evidence.totals])).toEqual(summed(server.bill.slice(0, 3)))
  })
})

describe('on a socket with a rejected request and a response that never ends', () => {
  const executions = shared(async () => (await run('rejected-then-stalled.js')).evidence.tests[0].executions)

  test('max_seconds closes the socket', async () => {
    expect(await executions()).toMatchObject([
      { exhausted_budget: 'max_seconds', records: [{ usage_gap: 'abandoned' }] },
    ])
  })

  test('the rejected request is no call', async () => {
    expect(await executions()).toMatchObject([{ rejected: [{ status: 400 }], totals: { calls: 1 } }])
  })
})

test('a socket that the suite’s own server relays counts once, and its other sockets not at all', async () => {
  const { server, evidence } = succeeded(await run('own-relay.js'))
  expect([allRecords(evidence).length, summed([evidence.totals])]).toEqual([1, summed(server.bill)])
})

describe.skipIf(!HAS_NAMESPACES)('a vendor’s socket in a protocol that we cannot read', () => {
  async function runIsolated(env) {
    const server = await socketVendor()
    const files = { 'a.test.js': suite('sockets/unknown-protocol.js') }
    const app = await isolatedProject({ ...server, url: server.env.VENDOR }, files)
    return { server, ...(await app.run([], env)) }
  }

  test('is a call with unknown usage', async () => {
    const { server, evidence } = succeeded(await runIsolated())
    expect([server.bill.length, evidence.totals.calls, evidence.totals.calls_without_usage]).toEqual([2, 2, 2])
  })

  test('carries nothing in replay', async () => {
    const { server, evidence } = await runIsolated({ QUICKSTARTED_MODE: 'replay' })
    expect([server.bill, evidence.tests.map(({ outcome }) => outcome)]).toEqual([[], ['failed', 'failed']])
  })
})
