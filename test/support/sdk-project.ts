import { createServer } from 'node:http2'
import { expect } from 'vitest'
import { project, recordsOf, suite, summed } from './project.js'
import { listen, vendor } from './vendor.js'

/** A project with one test per real client, whose calls the vendor tells apart. A run's `AGENT` says what each does. */
export async function sdkProject() {
  const server = await vendor()
  const http2 = await listen(createServer(server.handle))
  const app = project(
    { 'sdks.js': suite('sdks.js'), 'sdks.test.js': suite('general/every-client.js') },
    { ...server.env, VENDOR_HTTP2: http2.url },
  )
  const billOf = ({ name }) => server.bill.filter(({ path }) => path.startsWith(`/${name.replace(/\W/g, '_')}/`))
  const expectBilled = (evidence, calls) => {
    expect(evidence.tests).toHaveLength(28)
    for (const test of evidence.tests) {
      expect.soft([billOf(test).length, test.totals.calls], test.name).toEqual([calls, calls])
      expect.soft(summed(recordsOf(test)), test.name).toEqual(summed(billOf(test)))
    }
  }
  return { app, server, http2, expectBilled }
}
