import { readdirSync } from 'node:fs'
import { describe, expect, test } from 'vitest'
import { config, project, projectOf, shared, succeeded, suite, suiteFolder, summed } from '../support/project.js'
import { vendor } from '../support/vendor.js'

const CONFIG = { 'vitest.config.js': config({ globalSetup: 'setup.js' }) }
const FILES = { ...CONFIG, ...suiteFolder('global-setup/app-server') }

describe('a global setup that calls and starts a server', () => {
  const run = shared(async () => {
    const server = await vendor()
    return { server, ...succeeded(await project(FILES, server.env).run()) }
  })

  test('has its server’s calls counted for the test that it serves', async () => {
    const { evidence } = await run()
    expect(evidence.tests.map(({ name, totals }) => `${name} ${totals.calls}`)).toEqual(['gateway 1', 'app 1'])
  })

  test('has its own calls counted outside tests', async () => {
    const { evidence } = await run()
    expect(evidence.outside_tests).toMatchObject(Array(2).fill({ file: '(global setup)', totals: { calls: 1 } }))
  })

  test('matches the bill', async () => {
    const { server, evidence } = await run()
    expect([server.bill.length, summed([evidence.totals])]).toEqual([4, summed(server.bill)])
  })
})

describe('a global teardown that keeps calling', () => {
  const run = shared(async () => {
    const server = await vendor()
    const files = { ...CONFIG, 'setup.js': suite('global-setup/busy-teardown.js') }
    const app = projectOf('general/one-call.js', server.env, files)
    return { app, server, ...(await app.run([], { QUICKSTARTED_MAX_RUN_TOKENS: '400' })) }
  })

  test('meets the cap', async () => {
    const { code, server, evidence } = await run()
    expect([code, server.bill.length, evidence.run.status]).toEqual([1, 3, 'interrupted'])
  })

  test('has its calls join the run’s evidence and summary', async () => {
    const { evidence, output } = await run()
    expect(evidence.totals.calls).toBe(3)
    expect(output).toContain('with those after the last test, 3 model calls')
  })

  test('leaves one kept run and no journal', async () => {
    const { app, evidence } = await run()
    expect([app.keptRuns(), readdirSync(app.path('.quickstarted/journal'))]).toEqual([[evidence], []])
  })
})

test.for([
  [{ QUICKSTARTED_MODE: 'replay' }, 'cannot be replayed'],
  [{ QUICKSTARTED_MAX_RUN_TOKENS: '0' }, 'reached its cap'],
])('with %j a global setup cannot call out', async ([env, message]) => {
  const server = await vendor()
  const { code, output } = await project(FILES, server.env).run([], env)
  expect([code, server.requests, output]).toEqual([1, [], expect.stringContaining(message)])
})
