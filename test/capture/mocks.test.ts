import { describe, expect, test } from 'vitest'
import { config, project, projectOf, recordsOf, shared, succeeded, suite, summed } from '../support/project.js'
import { vendor } from '../support/vendor.js'

test.for(['msw', 'nock'])('an answer from %s is a mock’s, if never read and after a real one too', async (MOCKS) => {
  const server = await vendor()
  const { evidence } = succeeded(await project({ 'a.test.js': suite('mocks.js') }, { ...server.env, MOCKS }).run())
  const origins = ['mock', 'mock', 'live', 'mock', 'mock', 'live']
  expect(evidence.tests.map((each) => recordsOf(each).map(({ origin }) => origin))).toEqual([origins, origins])
  expect(summed([evidence.totals])).toEqual(summed(server.bill))
})

describe('a suite of only mocked calls', () => {
  const run = shared(async () => {
    const files = { 'vitest.config.js': config({ reporters: [['quickstarted', { mockHosts: ['127.0.0.1'] }]] }) }
    return succeeded(await projectOf('mocks/many-models.js', (await vendor()).env, files).vitest())
  })

  test('gets no warning about prices or usage', async () => {
    const { evidence } = await run()
    expect([evidence.totals.not_billed.calls, evidence.warnings]).toEqual([30, []])
  })

  test('gets no unknown figures', async () => {
    expect((await run()).stdout).not.toContain('? in / ? out')
  })

  test('gets a short summary', async () => {
    const { stdout } = await run()
    expect(stdout).toContain('quickstarted:')
    expect(stdout.slice(stdout.indexOf('quickstarted:')).trim().split('\n').length, stdout).toBeLessThan(8)
  })
})
