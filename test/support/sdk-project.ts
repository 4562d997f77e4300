import { createServer } from 'node:http2'
import { expect } from 'vitest'
import { project, recordsOf, suite, summed } from './project.js'
import { listen, vendor } from './vendor.js'

/** A project with one test per real client. `body` calls it as `call()`, and the vendor knows whose call it is. */
export async function sdkProject(body, options = '{}') {
  const server = await vendor()
  const http2 = await listen(createServer(server.handle))
  const source = `import { test } from 'vitest'
import { CLIENTS } from './sdks.js'
for (const [name, client] of Object.entries(CLIENTS)) {
  const call = (how = '') => client(process.env.VENDOR + '/' + name.replace(/\\W/g, '_') + how)
  test(name, ${options}, async () => { ${body} })
}`
  const app = project(
    { 'sdks.js': suite('sdks.js'), 'sdks.test.js': source },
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
