import { describe, expect, test } from 'vitest'
import { allRecords, named, projectOf, shared, succeeded, summed } from '../support/project.js'
import { vendor } from '../support/vendor.js'

const CALLS = {
  app: 1,
  gateway: 1,
  'gateway stream': 1,
  'gateway on node:http': 1,
  'gateway within one turn': 1,
  'gateway with a call of its own': 2,
  'a local model that consults another': 2,
  'equal ids': 3,
  'uses that server': 1,
  'together > gateway 1': 1,
  'together > gateway 2': 1,
  'together with own servers > app 1': 1,
  'together with own servers > app 2': 1,
  'together at one app > app 1': 1,
  'together at one app > app 2': 1,
}

describe('with servers in the test process', () => {
  const run = shared(async () => {
    const server = await vendor()
    return { server, ...succeeded(await projectOf('servers.js', server.env).run()) }
  })

  test.for(Object.entries(CALLS))('"%s" has %i of the calls', async ([name, calls]) => {
    expect(named((await run()).evidence, name).totals.calls).toBe(calls)
  })

  test('no call is booked anywhere else', async () => {
    const { evidence } = await run()
    expect(evidence.tests.map(({ name }) => name).sort()).toEqual(Object.keys(CALLS).sort())
    expect(evidence.outside_tests).toEqual([])
  })

  test('two hops are one call, as billed', async () => {
    const { server, evidence } = await run()
    expect(summed(allRecords(evidence).filter(({ model }) => model === 'gpt-5'))).toEqual(summed(server.bill))
  })
})
