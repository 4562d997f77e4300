import { expect, test } from 'vitest'
import { project, succeeded, suite } from '../support/project.js'
import { vendor } from '../support/vendor.js'

// Each was recorded by the build that had those rules.
test.for(['first', 'second'])(
  'an answer gets its secrets back if the %s edition of the rules counted them',
  async (nth) => {
    const files = {
      'stored.test.js': suite('recordings/earlier-rules.js'),
      '__recordings__/stored.test.js/calls-4204def4a7.json': suite(`recordings/${nth}-edition.json`),
    }
    succeeded(await project(files, (await vendor()).env).cli('run', '--mode', 'replay'))
  },
)

test('and so it does if the third edition did, which saw no password in a column of spaces or in .pgpass', async () => {
  const files = {
    'stored.test.js': suite('recordings/before-columns.js'),
    '__recordings__/stored.test.js/calls-4204def4a7.json': suite('recordings/third-edition.json'),
  }
  succeeded(await project(files, (await vendor()).env).cli('run', '--mode', 'replay'))
})

test('and so it does if the fourth edition did, which saw no cookie, label or part of a value', async () => {
  const files = {
    'stored.test.js': suite('recordings/before-cookies.js'),
    '__recordings__/stored.test.js/calls-4204def4a7.json': suite('recordings/fourth-edition.json'),
  }
  succeeded(await project(files, (await vendor()).env).cli('run', '--mode', 'replay'))
})

test("an old answer keeps a key that only today's rules know, until its file is rewritten", async () => {
  const path = '__recordings__/stored.test.js/calls-4204def4a7.json'
  const key = `pcsk_${'a1B2c3'.repeat(6)}`
  const logprobs = { content: [{ token: key.slice(0, 11), logprob: -1 }] }
  const exchange = {
    request: {
      method: 'POST',
      path: '/v1/chat/completions',
      body: { model: 'gpt-5', messages: [{ role: 'user', content: 'Make one up.' }] },
    },
    response: {
      status: 200,
      headers: { 'content-type': 'application/json' },
      json: { choices: [{ message: { content: key }, logprobs }], usage: { prompt_tokens: 1, completion_tokens: 1 } },
    },
  }
  const recording = {
    format_version: 1,
    test: 'calls',
    executions: [{ side: null, repetition: 1, exchanges: [exchange] }],
  }
  const files = { 'stored.test.js': suite('recordings/made-up-key.js'), [path]: JSON.stringify(recording) }
  const app = project(files, { ...(await vendor()).env, EXPECTED: key })
  succeeded(await app.cli('run', '--mode', 'replay'))
  succeeded(await app.cli('recordings', '--rewrite'))
  expect(app.read(path)).not.toContain('a1B2c3')
})

test('an old answer gives back a value that only a later rule finds, beside a cookie that was blanked', async () => {
  const content = 'Cookie: [redacted]\nLog in with password sesame4f2x'
  const exchange = {
    request: {
      method: 'POST',
      path: '/v1/chat/completions',
      body: { model: 'gpt-5', messages: [{ role: 'user', content }] },
    },
    response: {
      status: 200,
      headers: { 'content-type': 'application/json' },
      json: {
        choices: [{ message: { content: 'I typed sesame4f2x' } }],
        usage: { prompt_tokens: 1, completion_tokens: 1 },
      },
    },
  }
  const executions = [{ side: null, repetition: 1, exchanges: [exchange] }]
  const files = {
    'stored.test.js': suite('recordings/old-cookie.js'),
    '__recordings__/stored.test.js/calls-4204def4a7.json': JSON.stringify({
      format_version: 1,
      test: 'calls',
      executions,
    }),
  }
  succeeded(await project(files, (await vendor()).env).cli('run', '--mode', 'replay'))
})
