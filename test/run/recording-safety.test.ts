import { createServer } from 'node:http'
import { describe, expect, test } from 'vitest'
import { config, project, projectOf, shared, succeeded, suiteFolder } from '../support/project.js'
import { AUTO, filesIn, RECORD, REPLAY, recorded } from '../support/recordings.js'
import { runSuite } from '../support/run-suite.js'
import { listen, vendor } from '../support/vendor.js'

describe('recording again', () => {
  async function recordedOnce(name, env = {}) {
    const trouble = {}
    const server = await vendor(({ body, model }) =>
      trouble.at?.test(body.messages[0].content) && model !== 'fallback' ? trouble.answer : {},
    )
    const app = projectOf(name, { ...server.env, ...env })
    succeeded(await app.run([], RECORD))
    return { app, server, trouble, before: filesIn(app) }
  }

  test.for([400, 401, 404, 503])('during a %i changes nothing, and says so', async (status) => {
    const { app, trouble, before } = await recordedOnce('recording-safety/fallback.js', { HOOK: '1' })
    Object.assign(trouble, { at: /hook|second/, answer: { status } })
    expect((await app.run([], RECORD)).output).toMatch(new RegExp(`recording of 3 executions was kept.*${status}`))
    expect(filesIn(app)).toEqual(before)
  })

  test('into a timeout keeps the tests’ recordings', async () => {
    const { app, trouble, before } = await recordedOnce('recording-safety/fallback.js')
    Object.assign(trouble, { at: /second/, answer: { hang: true } })
    expect((await app.run([], { ...RECORD, TIMEOUT: '500' })).code).toBe(1)
    expect(filesIn(app)).toEqual(before)
  })

  test('keeps the answer to a call that a passing test gave up on', async () => {
    const { app, trouble, before } = await recordedOnce('recording-safety/gives-up.js')
    Object.assign(trouble, { at: /second/, answer: { hang: true } })
    succeeded(await app.run([], { ...RECORD, WAIT: '200' }))
    expect(filesIn(app)).toEqual(before)
  })

  test('into an exhausted budget keeps the whole run', async () => {
    const { app, before } = await recordedOnce('general/two-calls.js')
    expect((await app.cli('run', '--mode', 'record', '--max-turns', '1')).code).toBe(1)
    expect(filesIn(app)).toEqual(before)
  })

  test('with a filter keeps the calls of hooks that did not run', async () => {
    const { app, server } = await recordedOnce('recording-safety/two-hooks.js')
    succeeded(await app.run(['-t', 'left'], RECORD))
    expect(server.bill.map(({ body }) => body.messages[0].content)).toEqual(['left', 'right', 'left'])
    succeeded(await app.run([], REPLAY))
  })

  test('replaces the answers of a test that provokes an error on purpose', async () => {
    const { app } = await recordedOnce('recording-safety/provoked-error.js')
    succeeded(await app.run([], RECORD))
    expect(recorded(app).match(/answer \d/g)).toEqual(['answer 2'])
  })

  test('mends a damaged file, which auto refuses to pay for', async () => {
    const { app, server, before } = await recordedOnce('general/one-call.js')
    app.write({ [`__recordings__/${Object.keys(before)[0]}`]: '<<<<<<< HEAD' })
    expect((await app.run([], AUTO)).output).toMatch(/a-\w+\.json.*the JSON is invalid.*record its test again/)
    expect(server.bill).toHaveLength(1)
    succeeded(await app.run([], RECORD))
    succeeded(await app.run([], REPLAY))
  })
})

test('a call that outlives its test is recorded', async () => {
  const { app } = succeeded(await runSuite('recording-safety/late-call.js', { env: RECORD }))
  expect(recorded(app).match(/answer \d/g)).toEqual(['answer 1', 'answer 2'])
})

describe('a recording of calls with credentials', () => {
  const run = shared(async () => {
    const server = await vendor(({ body }) => ({ text: JSON.stringify(body) }))
    const app = project(suiteFolder('recording-safety/credentials'), server.env)
    succeeded(await app.vitest([], { ...RECORD, SHOP_TOKEN: 'hush-9f8e7d6c', ACCOUNT: 'us-east-1:123456789012' }))
    const saved = recorded(app)
    const replayed = await app.vitest([], { ...REPLAY, SHOP_TOKEN: 'placeholder', ACCOUNT: 'eu-west-3:210987654321' })
    return { server, saved, replayed }
  })

  test.for([
    ['secret from the body or the environment', 'hush'],
    ['account from the path', '123456789012'],
    ['text that the redact option matches', 'ann@'],
  ])('holds no %s', async ([, secret]) => {
    const { server, saved } = await run()
    expect(JSON.stringify(server.requests)).toContain(secret)
    expect(saved).not.toContain(secret)
  })

  test('keeps a field that is only named like a secret', async () => {
    expect((await run()).saved).toContain('"max_tokens": 77')
  })

  test('replays with other credentials', async () => {
    const { server, replayed } = await run()
    succeeded(replayed)
    expect(server.bill).toHaveLength(2)
  })
})

test('a conversation that repeats a secret replays without it', async () => {
  const server = await vendor(({ body }) => ({ text: `${body.messages[0].content}!` }))
  const app = projectOf('recording-safety/repeated-secret.js', server.env)
  succeeded(await app.run([], { ...RECORD, SHOP_TOKEN: 'hush-9f8e7d6c' }))
  expect(recorded(app)).not.toContain('hush')
  succeeded(await app.run([], REPLAY))
})

test('a key that is also a word leaves prompts and replies alone', async () => {
  const PROMPT = 'Is there anything else? A placeholder?'
  const server = await vendor(() => ({ text: PROMPT }))
  const app = projectOf('recording-safety/echoed-prompt.js', { ...server.env, PROMPT })
  succeeded(await app.run([], { ...RECORD, OPENAI_API_KEY: 'anything' }))
  succeeded(await app.run([], { ...REPLAY, OPENAI_API_KEY: 'placeholder' }))
})

test('a key in the path of the suite’s own server is not saved, and its requests still reach it', async () => {
  const env = { ROUTE: '/hush-9f8e7d6c/v1/responses', SHOP_TOKEN: 'hush-9f8e7d6c' }
  const { app } = succeeded(await runSuite('own-app/looks-like-a-vendor.js', { env: { ...env, ...RECORD } }))
  expect(recorded(app)).toContain('"passed_on": ["POST /[redacted]/v1/responses"]')
  succeeded(await app.run([], { ...REPLAY, ROUTE: '/dummy/v1/responses' }))
})

test('a request whose body cannot be read gets no other request’s answer', async () => {
  const server = await vendor()
  const app = projectOf('faithful-replay/listed-requests.js', server.env)
  const run = (mode, content) => {
    const request = { headers: { 'content-encoding': 'snappy' }, body: { messages: [{ role: 'user', content }] } }
    app.write({ 'requests.json': JSON.stringify({ a: [request] }) })
    return app.run([], mode)
  }
  expect(succeeded(await run(AUTO, 'one')).output).toMatch(/not recorded: its body could not be read/)
  succeeded(await run(AUTO, 'two'))
  expect(server.bill).toHaveLength(2)
  expect((await run(REPLAY, 'three')).output).toContain('its body could not be read')
})

/** A vendor that keeps nothing of its large requests. */
async function forgetfulVendor() {
  const answer = JSON.stringify({
    choices: [{ message: { content: 'ok' } }],
    usage: { prompt_tokens: 1, completion_tokens: 1 },
  })
  const { url } = await listen(
    createServer((request, response) => request.resume().on('end', () => response.end(answer))),
  )
  return { VENDOR: url }
}

test('100 tests of ten 200 kB calls are recorded and replayed in a heap of 128 MB', async () => {
  const files = { 'vitest.config.js': config({ execArgv: ['--max-old-space-size=128'], testTimeout: 60_000 }) }
  const app = projectOf('recording-safety/large-prompts.js', await forgetfulVendor(), files)
  succeeded(await app.run([], RECORD))
  expect(succeeded(await app.run([], REPLAY)).evidence.totals.not_billed.calls).toBe(1000)
})

test('a recording past the size limit fails the run that records it', async () => {
  const app = projectOf('recording-safety/past-the-size-limit.js', await forgetfulVendor())
  const { code, output } = await app.run([], RECORD)
  expect([code, output, filesIn(app)]).toEqual([1, expect.stringMatching(/could not be saved.*limit of 256 MiB/), {}])
})
