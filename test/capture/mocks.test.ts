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

test('what a handler of msw fetches with bypass() counts once, and replays', async () => {
  const server = await vendor()
  const bypassing = projectOf('clients/bypassed.js', server.env)
  const { evidence } = succeeded(await bypassing.run([], { QUICKSTARTED_MODE: 'record' }))
  // msw 2 answers `fetch` without a socket, so there the handler's requests pass for the caller's own.
  const isMsw2 = JSON.parse(bypassing.read('../node_modules/msw/package.json')).version.startsWith('2.')
  const tests = evidence.tests.filter(({ name }) => !(isMsw2 && /(twice|through|own answer), under fetch/.test(name)))
  const live = (each) => recordsOf(each).filter(({ origin }) => origin === 'live')
  const billed = ({ name }) => server.bill.filter(({ body }) => body.user === name)
  expect(tests.map((each) => [each.name, live(each).length, summed(live(each))])).toEqual(
    tests.map((each) => [each.name, billed(each).length, summed(billed(each))]),
  )

  const { length } = server.bill
  succeeded(await bypassing.run([], { QUICKSTARTED_MODE: 'replay' }))
  expect(server.bill).toHaveLength(length)
})

test('an error that msw stages fails no matcher, live or in replay', async () => {
  const staging = projectOf('clients/staged-errors.js', (await vendor()).env)
  succeeded(await staging.run([], { QUICKSTARTED_MODE: 'record' }))
  const { evidence } = succeeded(await staging.run(['-t', 'status'], { QUICKSTARTED_MODE: 'replay' }))
  const ran = evidence.tests.filter(({ name }) => name.includes('status'))
  expect(ran.map(({ executions }) => executions[0].failed_call)).toEqual([undefined, undefined])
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
