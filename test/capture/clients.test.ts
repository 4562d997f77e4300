import { execFileSync } from 'node:child_process'
import { createSecureServer } from 'node:http2'
import { describe, expect, test } from 'vitest'
import { allRecords, named, projectOf, recordsOf, shared, succeeded, summed } from '../support/project.js'
import { sdkProject } from '../support/sdk-project.js'
import { listen, vendor } from '../support/vendor.js'

test('every real client is captured once, as the vendor billed it', async () => {
  const { app, expectBilled } = await sdkProject()
  expectBilled(succeeded(await app.run()).evidence, 1)
})

test('fifty concurrent tests that share a client each get their own calls', async () => {
  const server = await vendor()
  const { evidence } = succeeded(await projectOf('clients/shared-client.js', server.env).run(['--maxConcurrency=50']))
  expect(evidence.tests).toHaveLength(50)
  for (const each of evidence.tests) {
    expect(recordsOf(each).map(({ id }) => id)).toEqual(
      server.bill.filter(({ body }) => body.user === each.name).map(({ id }) => `chatcmpl-${id}`),
    )
  }
})

test('an agent used as a tool in @openai/agents counts once', async () => {
  const server = await vendor(({ id }) => (id === 1 ? { tool: { name: 'research', input: { input: 'find it' } } } : {}))
  const env = { OPENAI_BASE_URL: `${server.url}/v1`, OPENAI_API_KEY: 'dummy', OPENAI_AGENTS_DISABLE_TRACING: '1' }
  const { evidence } = succeeded(await projectOf('clients/agent-as-tool.js', env).run(['--testTimeout=30000']))
  expect(allRecords(evidence).map(({ model }) => model)).toEqual(['gpt-5', 'gpt-5-mini', 'gpt-5'])
  expect(summed([evidence.totals])).toEqual(summed(server.bill))
})

describe('a call over TLS', () => {
  const TRANSPORTS = ['fetch', 'node:https', 'node:http2']

  const run = shared(async () => {
    const server = await vendor()
    const app = projectOf('clients/over-tls.js')
    const subject = '-subj /CN=localhost -addext subjectAltName=IP:127.0.0.1'
    execFileSync('openssl', `req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem ${subject}`.split(' '), {
      cwd: app.root,
      stdio: 'ignore',
    })
    const secure = await listen(
      createSecureServer({ key: app.read('key.pem'), cert: app.read('cert.pem'), allowHTTP1: true }, server.handle),
      'https',
    )
    const { evidence } = succeeded(await app.run([], { VENDOR: secure.url, NODE_EXTRA_CA_CERTS: app.path('cert.pem') }))
    return { evidence, bill: server.bill }
  })

  test.for(TRANSPORTS)('is captured from %s', async (name) => {
    const { evidence, bill } = await run()
    expect(bill).toHaveLength(TRANSPORTS.length)
    expect(summed([named(evidence, name).totals])).toEqual(summed([bill[TRANSPORTS.indexOf(name)]]))
  })
})

describe.for(['msw', 'nock'])('with %s', (MOCKS) => {
  const run = shared(async () => {
    const server = await vendor()
    const { evidence } = succeeded(await projectOf('clients/partly-mocked.js', { ...server.env, MOCKS }).run())
    return { evidence, bill: server.bill }
  })

  test('each call says whether a mock answered it', async () => {
    const records = recordsOf(named((await run()).evidence, 'calls'))
    expect(records.map(({ origin }) => origin)).toEqual(['mock', 'mock', 'live', 'live'])
  })

  test('what is let through is spend', async () => {
    const { evidence, bill } = await run()
    expect(summed([evidence.totals])).toEqual(summed(bill))
  })

  test('the mock’s answers are counted apart', async () => {
    expect((await run()).evidence.totals.not_billed).toMatchObject({ calls: 2, tokens: { input: 10, output: 12 } })
  })
})
