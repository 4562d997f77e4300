import { readdirSync } from 'node:fs'
import { describe, expect, test } from 'vitest'
import { config, project, projectOf, shared, succeeded, suite, suiteFolder, summed } from '../support/project.js'
import { AUTO, REPLAY } from '../support/recordings.js'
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

describe.for(['itself', 'a child'])('a server that a global setup runs in %s, and that curl asks', (place) => {
  async function withCurl(more = {}) {
    const server = await vendor()
    const setup = place === 'itself' ? 'app.js' : 'child.js'
    const files = {
      'vitest.config.js': config({ globalSetup: setup, maxWorkers: 2 }, { ignoreProcesses: ['curl'] }),
      'app.js': suite('shop-app.js'),
      'child.js': suite('global-setup/child.js'),
    }
    return { server, app: projectOf('global-setup/stranger.js', server.env, { ...files, ...more }) }
  }

  test('meets the budget of the test', async () => {
    const { app, server } = await withCurl()
    await app.cli('run', '--max-turns', '3')
    expect([server.bill.length, app.evidence().tests[0].executions[0].classification]).toEqual([3, 'budget_exhausted'])
  })

  test('is recorded and replayed with the test', async () => {
    const { app, server } = await withCurl()
    succeeded(await app.run([], AUTO))
    const { evidence } = succeeded(await app.run([], REPLAY))
    expect([server.bill.length, evidence.tests[0].totals.not_billed.calls]).toEqual([4, 4])
  })

  test('puts the tests of two files in doubt, and says that it is not recorded', async () => {
    const { app, server } = await withCurl({ 'b.test.js': suite('global-setup/stranger.js') })
    const { evidence } = succeeded(await app.run([], { ...AUTO, TOGETHER: '1' }))
    expect(summed([evidence.totals])).toEqual(summed(server.bill))
    expect(evidence.tests.map(({ executions }) => executions[0].attribution_doubt)).toEqual([true, true])
    expect(evidence.warnings.map(({ code }) => code)).toContain('not_recorded')
    expect((await app.run([], { ...REPLAY, TOGETHER: '1' })).code).toBe(1)
    expect(server.bill).toHaveLength(8)
  })
})
