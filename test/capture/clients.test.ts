import { execFileSync } from 'node:child_process'
import { createSecureServer } from 'node:http2'
import { expect, test } from 'vitest'
import { allRecords, named, project, recordsOf, succeeded, summed, tests } from '../support/project.js'
import { sdkProject } from '../support/sdk-project.js'
import { listen, vendor } from '../support/vendor.js'

test('every real client is captured once, as the vendor billed it', async () => {
  const { app, expectBilled } = await sdkProject('await call()')
  expectBilled(succeeded(await app.run()).evidence, 1)
})

test('fifty concurrent tests that share a client each get their own calls', async () => {
  const server = await vendor()
  const source = `import OpenAI from 'openai'
    const client = new OpenAI({ apiKey: 'dummy', baseURL: VENDOR + '/v1' })
    for (let n = 0; n < 50; n++) test.concurrent('t' + n, async () => {
      for (let call = 0; call <= n % 3; call++) {
        await sleep((n * 7) % 20)
        await client.chat.completions.create({ model: 'gpt-5', user: 't' + n, messages: [] })
      }
    })`
  const { evidence } = succeeded(await project({ 'a.test.js': tests(source) }, server.env).run(['--maxConcurrency=50']))
  expect(evidence.tests).toHaveLength(50)
  for (const each of evidence.tests) {
    expect(recordsOf(each).map(({ id }) => id)).toEqual(
      server.bill.filter(({ body }) => body.user === each.name).map(({ id }) => `chatcmpl-${id}`),
    )
  }
})

test('an agent used as a tool in @openai/agents counts once', async () => {
  const server = await vendor(({ id }) => (id === 1 ? { tool: { name: 'research', input: { input: 'find it' } } } : {}))
  const source = `import { Agent, run } from '@openai/agents'
    test('agents', async () => {
      const helper = new Agent({ name: 'helper', model: 'gpt-5-mini' })
      await run(new Agent({ name: 'lead', model: 'gpt-5', tools: [helper.asTool({ toolName: 'research', toolDescription: 'Finds things.' })] }), 'go')
    })`
  const env = { OPENAI_BASE_URL: `${server.url}/v1`, OPENAI_API_KEY: 'dummy', OPENAI_AGENTS_DISABLE_TRACING: '1' }
  const { evidence } = succeeded(await project({ 'a.test.js': tests(source) }, env).run(['--testTimeout=30000']))
  expect(allRecords(evidence).map(({ model }) => model)).toEqual(['gpt-5', 'gpt-5-mini', 'gpt-5'])
  expect(summed([evidence.totals])).toEqual(summed(server.bill))
})

test('calls over TLS are captured from fetch, node:https and node:http2', async () => {
  const server = await vendor()
  const source = `import { request } from 'node:https'
    import { connect } from 'node:http2'
    import { once } from 'node:events'
    const body = JSON.stringify({ model: 'gpt-5' })
    test('fetch', () => ask())
    test('https', async () => {
      const sent = request(VENDOR + '/v1/messages', { method: 'POST' })
      sent.write(body.slice(0, 5))
      const [response] = await once(sent.end(body.slice(5)), 'response')
      await once(response.resume(), 'end')
    })
    test('http2', async () => {
      const session = connect(VENDOR)
      await once(session.request({ ':method': 'POST', ':path': '/gzip/v1/responses' }).end(body).resume(), 'end')
      session.close()
    })`
  const app = project({ 'a.test.js': tests(source) })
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
  expect(evidence.tests.map(({ totals }) => summed([totals]))).toEqual(server.bill.map((call) => summed([call])))
  expect(server.bill).toHaveLength(3)
})

const mocked = `const answer = { model: 'gpt-5', choices: [{ message: { content: 'mocked' } }], usage: { prompt_tokens: 5, completion_tokens: 6 } }
  const calls = async (usage) => {
    expect(await ask('hi', { how: 'mock' })).toBe('mocked')
    expect((await axios.post(VENDOR + '/mock/v1/chat/completions', { model: 'gpt-5' })).data).toEqual(answer)
    await ask()
    await axios.post(VENDOR + '/v1/chat/completions', { model: 'gpt-5' })
    expect(usage.totals().calls).toBe(4)
  }
  import axios from 'axios'
  test('calls', ({ usage }) => calls(usage))`

test.for([
  [
    'msw',
    `import { http, HttpResponse, passthrough } from 'msw'
    import { setupServer } from 'msw/node'
    const mocks = setupServer(http.post(VENDOR + '/mock/v1/chat/completions', () => HttpResponse.json(answer)), http.all('*', passthrough))
    beforeAll(() => mocks.listen())
    afterAll(() => mocks.close())`,
  ],
  [
    'nock',
    `import nock from 'nock'
    beforeAll(() => void nock(VENDOR, { allowUnmocked: true }).persist().post('/mock/v1/chat/completions').reply(200, answer))`,
  ],
])('answers from %s are not spend, and what it lets through is', async ([, setup]) => {
  const server = await vendor()
  const { evidence } = succeeded(await project({ 'a.test.js': tests(`${mocked}\n${setup}`) }, server.env).run())
  expect(recordsOf(named(evidence, 'calls')).map(({ origin }) => origin)).toEqual(['mock', 'mock', 'live', 'live'])
  expect(summed([evidence.totals])).toEqual(summed(server.bill))
  expect(evidence.totals.not_billed).toMatchObject({ calls: 2, tokens: { input: 10, output: 12 } })
})
