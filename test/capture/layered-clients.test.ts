import { createServer } from 'node:http2'
import { expect, test } from 'vitest'
import { allRecords, classes, config, projectOf, recordsOf, shared, succeeded } from '../support/project.js'
import { listen, vendor } from '../support/vendor.js'

const CLIENTS = ['fetch', 'node-fetch', 'undici']
const overEach = (...names) => names.flatMap((name) => CLIENTS.map((client) => `${name}, over ${client}`))

const run = shared(async () => {
  const server = await vendor()
  return { bill: server.bill, ...(await projectOf('clients/layered.js', server.env).run()) }
})

async function outcomeOf(name) {
  const { evidence, bill } = await run()
  const found = evidence.tests.find((each) => each.name.endsWith(name))
  expect(found, `a test named "${name}"`).toBeDefined()
  return {
    classes: classes(found),
    booked: recordsOf(found).map(({ id, usage_gap }) => usage_gap ?? id),
    billed: bill.filter(({ body }) => body.user === name).map(({ id }) => `chatcmpl-${id}`),
  }
}

test.for([
  ...overEach('a retry after a rejection', 'an app inside captureFetch'),
  'an app inside a handler',
  'an app that passes on the vendor’s response',
  'fetch beside undici.request',
  'undici.fetch beside fetch',
  'undici.request while fetches wait for a connection',
  'undici.request and fetch in one queue',
  'fetches that wait for a connection which another request opened',
  'a Request in the place of the options',
  'options that are inherited',
  'a Node stream through node-fetch',
])('each billed call counts once with %s', async (name) => {
  const { classes, booked, billed } = await outcomeOf(name)
  expect([classes, booked.sort()]).toEqual([['passed'], billed.sort()])
})

test.for(overEach('a retry after a broken connection', 'a second try after an answer'))(
  'the answer that a wrapper drops is unknown with %s',
  async (name) => {
    const { classes, booked, billed } = await outcomeOf(name)
    expect([classes, booked]).toEqual([['passed'], [billed[1], 'abandoned']])
  },
)

test.for(overEach('a second try past a budget'))('nothing is sent for %s', async (name) => {
  const { classes, booked, billed } = await outcomeOf(name)
  expect([classes, booked, billed.length]).toEqual([['budget_exhausted'], ['abandoned'], 1])
})

test('a call that waits for its turn sends what it was given, though its options are reused', async () => {
  const server = await vendor()
  const files = { 'vitest.config.js': config({}, { rateLimit: { rpm: 1200 } }) }
  succeeded(await projectOf('clients/reused-options.js', server.env, files).vitest())
  const sent = server.requests.map(({ path, headers, raw }) => path[1] + headers['x-user'] + JSON.parse(raw).user)
  expect(sent.sort()).toEqual(['aaa', 'aaa', 'bbb', 'bbb', 'ccc', 'ccc'])
})

test('an HTTP/2 request that names no host has that of its session', async () => {
  const { url } = await listen(createServer((await vendor()).handle))
  const files = { 'vitest.config.js': config({}, { mockHosts: [new URL(url).host] }) }
  const { evidence } = succeeded(
    await projectOf('clients/http2-without-a-host.js', { VENDOR_HTTP2: url }, files).vitest(),
  )
  expect(allRecords(evidence).map(({ origin }) => origin)).toEqual(['mock', 'mock'])
})
