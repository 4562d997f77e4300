import { expect, test } from 'vitest'
import { oldRecording, projectWith, RECORDING } from '../support/old-recording.js'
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

const BEFORE_FORMS = [
  {
    prompt: [
      'The password is:\nsesame-4f2-longer',
      '{"element": "Password", "text": "typed-4f2"}',
      '{"cookies": {"remember": "Ck1Zx9Kp44qqAb77"}}',
      'Log in with password label-4f2',
      'DB_PASS=sesame-4f2',
    ].join('\n\n'),
    answer: 'They are typed-4f2, label-4f2 and sesame-4f2-longer.',
  },
  { prompt: 'Is it typed-4f2 or sesame-4f2-longer?', answer: 'It is sesame-4f2.' },
]

test.for(['fifth-edition', 'rewritten-by-fifth-edition'])(
  'and so it does in %s.json, from before typed passwords',
  async (name) => {
    const app = await projectWith(suite(`recordings/${name}.json`), BEFORE_FORMS)
    succeeded(await app.cli('run', '--mode', 'replay'))
  },
)

test('a rewrite blanks typed passwords, and replay gives them back', async () => {
  const app = await projectWith(oldRecording(1, BEFORE_FORMS.slice(0, 1)), BEFORE_FORMS.slice(0, 1))
  succeeded(await app.cli('run', '--mode', 'replay'))
  succeeded(await app.cli('recordings', '--rewrite'))
  expect(app.read(RECORDING)).not.toMatch(/-4f2|Zx9Kp44/)
  succeeded(await app.cli('run', '--mode', 'replay'))
})

test("an old answer keeps a key that only today's rules know, until its file is rewritten", async () => {
  const key = `pcsk_${'a1B2c3'.repeat(6)}`
  const calls = [
    { prompt: 'Make one up.', answer: key, logprobs: { content: [{ token: key.slice(0, 11), logprob: -1 }] } },
  ]
  const app = await projectWith(oldRecording(1, calls), calls)
  succeeded(await app.cli('run', '--mode', 'replay'))
  succeeded(await app.cli('recordings', '--rewrite'))
  expect(app.read(RECORDING)).not.toContain('a1B2c3')
})

test('a request that sends such a key back replays, with the key and then with its blank', async () => {
  const key = `AQ.Ab${'a1B2c3'.repeat(6)}`
  const recording = oldRecording(2, [
    { prompt: 'Make one up.', answer: key },
    { prompt: `Grade ${key}`, answer: 'Good' },
  ])
  const app = await projectWith(recording, [{ prompt: 'Make one up.' }, { prompt: 'Grade {previous}', answer: 'Good' }])
  succeeded(await app.cli('run', '--mode', 'replay'))
  succeeded(await app.cli('recordings', '--rewrite'))
  succeeded(await app.cli('run', '--mode', 'replay'))
})

const COOKIE = 'Ck1Zx9Kp44qqAb77'

test('an old recording misses if a secret that it kept has changed', async () => {
  const prompt = (password) => `Cookie: sid=${COOKIE}\nLog in with password ${password}`
  const stored = { prompt: 'Cookie: [redacted]\nLog in with password sesame4f2x', answer: 'Done' }
  const app = await projectWith(oldRecording(2, [stored]), [{ prompt: prompt('another4f2x') }])
  expect((await app.cli('run', '--mode', 'replay')).output).toContain('no recording matches')
})

test('a recording of format 2 replays as the first releases of format 3 rewrote it', async () => {
  const prompt = `Cookie: sid=${COOKIE}\nLog in with password sesame4f2x`
  const app = await projectWith(suite('recordings/rewritten-earlier.json'), [{ prompt, answer: 'Done' }])
  succeeded(await app.cli('run', '--mode', 'replay'))
})
