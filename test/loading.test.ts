import { expect, test } from 'vitest'
import { allRecords, projectOf, succeeded } from './support/project.js'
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
