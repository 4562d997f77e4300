import { expect, test } from 'vitest'
import { allRecords, projectOf, succeeded, suiteFolder, summed } from './support/project.js'
import { vendor } from './support/vendor.js'

test('the sources are loaded only by a file that uses one', async () => {
  const server = await vendor()
  const { evidence } = succeeded(await projectOf('loading/bundles.js', server.env).run())
  expect(evidence.totals.calls).toBe(2)
})

test('code that loads under fake timers keeps the real ones', async () => {
  const server = await vendor()
  const { evidence } = succeeded(await projectOf('loading/fake-timers.js', server.env).run())
  const [record] = allRecords(evidence)
  expect(Date.parse(record.started_at)).toBeGreaterThan(Date.parse(evidence.run.started_at))
  expect(record.prompt_parts).toHaveLength(1)
})

test.for(['path.resolve', 'path.join', 'Module._load', 'require', 'process', 'TextDecoder'])(
  'code that loads under a spy on %s never meets it',
  async (SPY) => {
    const server = await vendor()
    const app = projectOf('loading/spies.js', { ...server.env, SPY }, suiteFolder('children'))
    const { evidence } = succeeded(await app.run(['--testTimeout=60000']))
    expect([evidence.totals.calls, summed([evidence.totals])]).toEqual([3, summed(server.bill)])
  },
)
