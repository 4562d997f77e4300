import { describe, expect, test } from 'vitest'
import { classes, config, projectOf, recordsOf, shared, succeeded, suite, summed } from '../support/project.js'
import { RECORD, REPLAY } from '../support/recordings.js'
import { runSuite } from '../support/run-suite.js'
import { vendor } from '../support/vendor.js'

const APP = { 'app.js': suite('shop-app.js'), 'shop.js': suite('own-app/shop.js') }

const promptsOf = (server, test) =>
  recordsOf(test).map(({ id }) => server.bill[id.split('-')[1] - 1].body.messages[0].content)

describe.for([
  ['a global setup', { 'vitest.config.js': config({ globalSetup: 'app.js' }) }],
  ['beforeAll', {}],
])('an app from %s', ([START, files]) => {
  async function appProject(name) {
    const server = await vendor()
    return { server, app: projectOf(`own-app/${name}`, { ...server.env, START }, { ...APP, ...files }) }
  }

  test('has all the calls that it makes for one request counted', async () => {
    const { app, server } = await appProject('many-calls.js')
    const { evidence } = succeeded(await app.run())
    expect([evidence.tests[0].totals.calls, summed([evidence.totals])]).toEqual([21, summed(server.bill)])
  })

  test('is held by the cap within one request', async () => {
    const { app, server } = await appProject('many-calls.js')
    const { evidence } = await app.run([], { QUICKSTARTED_MAX_RUN_TOKENS: '400' })
    expect([server.bill.length, evidence.totals.calls, evidence.run.status]).toEqual([3, 3, 'interrupted'])
  })

  test('runs in replay, so a broken one fails its test', async () => {
    const { app, server } = await appProject('checked-reply.js')
    succeeded(await app.run([], RECORD))
    expect(succeeded(await app.run([], REPLAY)).evidence.totals.not_billed.calls).toBe(1)
    const broken = await app.run([], { ...REPLAY, BROKEN: '1' })
    expect([broken.code, server.requests.length]).toEqual([1, 1])
  })

  test('can be sent a car’s model, which is no model call', async () => {
    const { app } = await appProject('car-model.js')
    const { evidence } = succeeded(await app.run([], { QUICKSTARTED_MAX_RUN_USD: '1' }))
    expect(evidence.totals).toMatchObject({ calls: 1, cost_status: 'complete' })
  })

  test('can be shared by concurrent tests, which each meet their own budget', async () => {
    const { app, server } = await appProject('concurrent-budgets.js')
    const { evidence } = await app.run()
    expect(evidence.tests.map((each) => [...promptsOf(server, each), ...classes(each)])).toEqual([
      ['a', 'a', 'budget_exhausted'],
      ['b', 'b', 'budget_exhausted'],
      ['c', 'c', 'passed'],
    ])
    expect(server.bill).toHaveLength(6)
  })
})

test('concurrent tests that share one HTTP/2 connection to the app each get their own calls', async () => {
  const { evidence, server } = succeeded(await runSuite('own-app/one-http2-connection.js', { files: APP }))
  expect(evidence.tests.map((each) => promptsOf(server, each).join(''))).toEqual(['aa', 'bb', 'cc'])
})

test('the hooks of a concurrent suite give no call to the test that runs beside them', async () => {
  const { evidence, server } = succeeded(await runSuite('own-app/concurrent-hooks.js', { files: APP }))
  expect(evidence.tests.map((each) => promptsOf(server, each))).toEqual([['short'], ['long']])
  expect([evidence.outside_tests[0].totals.calls, evidence.warnings]).toEqual([3, []])
})

test('an answer that the app passes on from a queue or a cache counts once', async () => {
  const { evidence, server } = succeeded(await runSuite('own-app/passes-answers-on.js'))
  const calls = evidence.tests.map(({ name, totals }) => `${name} ${totals.calls}`)
  expect(calls).toEqual(['queue 2', 'renamed 2', 'cache 1', 'cache 0', 'itself 2'])
  expect(recordsOf(evidence.tests[3]).map(({ origin }) => origin)).toEqual(['replay', 'replay'])
  expect(server.bill).toHaveLength(5)
})

describe('in replay a stand-in for a vendor in the test process', () => {
  const recordedProject = shared(async () => {
    const app = projectOf('own-app/stand-in-vendor.js')
    expect(succeeded(await app.run([], { ...RECORD, PROMPT: 'recorded' })).output).toContain('reached\n')
    return app
  })

  test.for([
    ['has', 'recorded', 0],
    ['lacks', 'new', 1],
  ])('gets no request that its recording %s', async ([, PROMPT, expected]) => {
    const app = await recordedProject()
    const { code, output } = await app.run([], { ...REPLAY, PROMPT })
    expect(code).toBe(expected)
    expect(output).not.toContain('reached\n')
  })
})

describe.for([
  ['a vendor’s path', { ROUTE: '/api/v1/responses' }],
  ['a Unix socket', { ROUTE: '/api/chat', SOCKET: 'app.sock' }],
])('an app on %s', ([, address]) => {
  const recording = shared(async () => {
    const env = { ...address, ...RECORD, QUICKSTARTED_MAX_RUN_USD: '1' }
    return succeeded(await runSuite('own-app/looks-like-a-vendor.js', { env }))
  })

  test('is no vendor', async () => {
    expect((await recording()).evidence.totals).toMatchObject({ calls: 1, cost_status: 'complete' })
  })

  test('runs in replay, so a broken one fails its test', async () => {
    const { app } = await recording()
    succeeded(await app.run([], { ...address, ...REPLAY }))
    expect((await app.run([], { ...address, ...REPLAY, BROKEN: '1' })).output).toContain('expected 500 to be 200')
  })
})
