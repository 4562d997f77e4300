import { cpSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { oldRecording, projectWith, RECORDING } from './support/old-recording.js'
import { project, REPOSITORY, succeeded } from './support/project.js'
import { vendor } from './support/vendor.js'

// Each folder holds what one released format wrote. Its files are never changed.
const STORED = join(REPOSITORY, 'test/stored')

describe.for(readdirSync(STORED))('what %s stored', (version) => {
  function storedProject() {
    const app = project()
    cpSync(join(STORED, version), app.root, { recursive: true })
    const printed = async (...args) => JSON.parse(succeeded(await app.cli(...args, '--json')).stdout)
    return { app, printed, stored: app.evidence('evidence.json') }
  }

  test('opens whole', async () => {
    const { printed, stored } = storedProject()
    expect(await printed('show', '--evidence', 'evidence.json')).toEqual(stored)
  })

  test('keeps its facts in a merge', async () => {
    const { printed, stored } = storedProject()
    // A comparison is derived again by today's methods.
    const tests = stored.tests.map(({ comparison: _, ...facts }) => facts)
    expect(await printed('merge', 'evidence.json')).toMatchObject({ tests, totals: stored.totals })
  })

  test('replays with no call', async () => {
    const { app, stored } = storedProject()
    const server = await vendor()
    const { evidence } = succeeded(await app.run([], { QUICKSTARTED_MODE: 'replay', ...server.env }))
    expect([evidence.totals.not_billed, server.requests]).toEqual([stored.totals, []])
  })
})

const COOKIE = 'Ck1Zx9Kp44qqAb77'
const SIGNATURE = 'qHcKmR4v0cZbnjubgE484mWb'

const FORMAT_1 = [
  // A password that is blanked in a field, and in clear in the prompt.
  {
    prompt: 'password: sesame4f2x',
    more: { api_key: 'sesame4f2x' },
    answer: 'I typed sesame4f2x',
    stored: { more: { api_key: '[redacted]' } },
  },
  // A cookie that is blanked and in clear in one block.
  {
    prompt: 'Go on',
    more: { context: { cookie: `sid=${COOKIE}`, note: `It was ${COOKIE}`, password: 'blue-4f2x' } },
    answer: 'Yes',
    stored: { more: { context: { cookie: '[redacted]', note: `It was ${COOKIE}`, password: 'blue-4f2x' } } },
  },
]

const FORMAT_2 = [
  // A cookie that is blanked and in clear in one message.
  {
    prompt: `Cookie: sid=${COOKIE}\nIt was ${COOKIE}`,
    answer: 'Yes',
    stored: { prompt: `Cookie: [redacted]\nIt was ${COOKIE}` },
  },
  // Values that are kept, blanked, and blanked in part.
  {
    prompt: 'DB_PASSWORD=Xk9$mP2vL8qR\nSHOP_API_KEY=a1b2c3d4e5f6g7h8\nSESSION_SECRET="open the door"',
    answer: 'Xk9$mP2vL8qR, a1b2c3d4e5f6g7h8, open the door',
    stored: {
      prompt: 'DB_PASSWORD=Xk9$mP2vL8qR\nSHOP_API_KEY=[redacted]\nSESSION_SECRET="[redacted] the door"',
      answer: 'Xk9$mP2vL8qR, [redacted 1 of 2], open the door',
    },
  },
  // A password that only the request before showed to be one.
  { prompt: 'Grade Xk9$mP2vL8qR', answer: 'Xk9$mP2vL8qR is good' },
  // A value that today's rules end elsewhere.
  {
    prompt: `https://a.example/x?sig=${SIGNATURE}#top`,
    answer: `It is ${SIGNATURE}`,
    stored: { prompt: 'https://a.example/x?sig=[redacted]#top', answer: 'It is [redacted 1 of 1]' },
  },
  // More blanks than values.
  {
    prompt: 'password="first-4f2x" and again password="first-4f2x", then password="second-4f2x"',
    answer: 'second-4f2x',
    stored: {
      prompt: 'password="[redacted]" and again password="[redacted]", then password="[redacted]"',
      answer: '[redacted 2 of 2]',
    },
  },
  // A dummy in place of the key that was recorded.
  {
    prompt: 'API_KEY=dummy\nSECRET="blue-4f2x"\nLog in with password sesame4f2x',
    answer: 'blue-4f2x sesame4f2x',
    stored: {
      prompt: 'API_KEY=[redacted]\nSECRET="[redacted]"\nLog in with password sesame4f2x',
      answer: '[redacted 2 of 2] sesame4f2x',
    },
  },
  // The same word where no key stood.
  {
    prompt: 'A dummy has SECRET="blue-4f2x"',
    answer: 'blue-4f2x',
    stored: { prompt: 'A dummy has SECRET="[redacted]"', answer: '[redacted 1 of 1]' },
  },
]

test.for([
  [1, FORMAT_1],
  [2, FORMAT_2],
])(
  'format %i replays with its secrets, whether it blanked them or not, and is rewritten without them',
  async ([format, calls]) => {
    const app = await projectWith(oldRecording(format, calls), calls, { SHOP_API_KEY: 'dummy' })
    succeeded(await app.cli('run', '--mode', 'replay'))
    succeeded(await app.cli('recordings', '--rewrite'))
    expect(app.read(RECORDING)).not.toMatch(/Xk9|the door|4f2x|madeUp/)
    succeeded(await app.cli('run', '--mode', 'replay'))
  },
)
