import { expect, test } from 'vitest'
import { projectOf, succeeded } from '../support/project.js'
import { vendor } from '../support/vendor.js'

test('a call that the last test leaves in the background is recorded, and paid for once', async () => {
  const server = await vendor()
  const app = projectOf('replay/background-call.js', server.env)
  const run = async (mode) => succeeded(await app.run([], { QUICKSTARTED_MODE: mode })).evidence
  expect((await run('auto')).totals).toMatchObject({ calls: 2, calls_without_usage: 0 })
  await run('auto')
  expect(server.bill).toHaveLength(2)
  expect((await run('replay')).totals.not_billed).toMatchObject({ calls: 2, calls_without_usage: 0 })
})
