import { existsSync, readdirSync, statSync } from 'node:fs'
import { describe, expect, test } from 'vitest'
import { projectOf, shared, succeeded, suite } from '../support/project.js'
import { sdkProject } from '../support/sdk-project.js'
import { vendor } from '../support/vendor.js'

const FILE = '.quickstarted/evidence.transcripts.jsonl'
const ON = { QUICKSTARTED_TRANSCRIPTS: '1' }

async function appWith(name, script?, files = {}) {
  return projectOf(name, { ...(await vendor(script)).env, PROMPT: 'Where is my parcel?' }, files)
}

const shown = async (app, ...args) => succeeded(await app.cli('show', ...args, '--transcripts')).stdout
const everythingSaved = (app) =>
  readdirSync(app.path('.quickstarted'), { recursive: true })
    .map((name) => `.quickstarted/${name}`)
    .filter((name) => statSync(app.path(name)).isFile())
    .map(app.read)
    .join()

const ASKS = 'general/one-call.js'

describe('by default', () => {
  const withoutThem = shared(async () => {
    const app = await appWith(ASKS)
    succeeded(await app.run())
    return app
  })

  test('nothing is saved', async () => {
    expect(everythingSaved(await withoutThem())).not.toContain('parcel')
  })

  test('show says how to get them', async () => {
    const app = await withoutThem()
    expect(await app.cli('show', 'a', '--transcripts')).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('run the suite with --transcripts'),
    })
  })
})

describe('after run --transcripts', () => {
  const withThem = shared(async () => {
    const app = await appWith(ASKS)
    succeeded(await app.cli('run', '--transcripts'))
    return app
  })

  test('they are beside the evidence and not in it', async () => {
    const app = await withThem()
    expect(app.read(FILE)).toContain('parcel')
    expect(app.read('.quickstarted/evidence.json')).not.toContain('parcel')
  })

  test('they are not shown unasked', async () => {
    const app = await withThem()
    expect(succeeded(await app.cli('show', 'a')).stdout).not.toContain('parcel')
  })

  test('they are shown when asked for', async () => {
    expect(await shown(await withThem(), 'a')).toMatch(/user:\n +\| Where is my parcel\?\n +reply:\n +\| answer 1\n/)
  })
})

describe('after a later run without them', () => {
  const runs = shared(async () => {
    const app = await appWith(ASKS)
    const { run } = succeeded(await app.run([], ON)).evidence
    succeeded(await app.run())
    return { app, earlier: run }
  })

  test('they are gone from beside the latest evidence', async () => {
    const { app } = await runs()
    expect(existsSync(app.path(FILE))).toBe(false)
  })

  test('the kept run keeps them', async () => {
    const { app, earlier } = await runs()
    succeeded(await app.cli('reprice', `.quickstarted/runs/${earlier.id}.json`, '--output', 'repriced.json'))
    expect(await shown(app, 'a', '--evidence', 'repriced.json')).toContain('parcel')
  })
})

test('every client’s prompt and reply are saved, streamed or not', async () => {
  const { app, server, expectBilled } = await sdkProject()
  const { evidence } = succeeded(await app.run([], ON))
  expectBilled(evidence, 1)
  const lines = app.read(FILE).trim().split('\n').map(JSON.parse)
  const replies = new Map(lines.filter(({ reply }) => reply).map(({ call, reply }) => [call, reply]))
  for (const { name, executions } of evidence.tests.filter(({ name }) => !name.includes('embeddings'))) {
    const { text } = server.bill.find(({ path }) => path.startsWith(`/${name.replace(/\W/g, '_')}/`))
    const [record] = executions[0].records
    // This vendor's Gemini stream has its text in both of its events.
    expect.soft(replies.get(record.transcript), name).toBe(/google stream/.test(name) ? text + text : text)
    expect.soft(record.prompt_parts, name).toMatchObject([{ kind: 'user' }])
  }
})

describe('keys and what redact selects', () => {
  const redacted = shared(async () => {
    const echoKey = ({ body }) => ({ text: `Hello ada@example.com with ${body.messages[1].content.split(' ').at(-1)}` })
    const files = { 'vitest.config.js': suite('transcripts/redacting-config.js') }
    const app = await appWith('transcripts/secrets.js', echoKey, files)
    expect((await app.vitest()).code).toBe(1)
    return app
  })

  test('are in no saved file', async () => {
    expect(everythingSaved(await redacted())).not.toMatch(/Hidden rules|ada@|k3y/)
  })

  test('are blanked in prompts, replies and failure messages', async () => {
    expect(await shown(await redacted(), 'a')).toMatch(
      /failure, .*:\n +\| Bad reply: Hello \[redacted\] with \[redacted\].*I am \[redacted\], key \[redacted\].*Hello \[redacted\]/s,
    )
  })
})

test('neither half a secret that Vitest cut short nor an object’s key that redact selects is saved', async () => {
  const files = { 'vitest.config.js': suite('transcripts/redacting-config.js') }
  const app = await appWith('transcripts/cut-secret.js', undefined, files)
  expect((await app.vitest([], { SHOP_TOKEN: 'hush0123456789abcdef0123456789ab' })).output).toMatch(/hush\w+…/)
  expect(app.read(FILE)).toContain("expected 'The key is ")
  expect(everythingSaved(app)).not.toMatch(/hush|ada@/)
})

test('a rejected call’s prompt is shown, and not again when it is retried', async () => {
  const app = await appWith('transcripts/rejected-first.js')
  succeeded(await app.run([], ON))
  expect(await shown(app, 'a')).toMatch(/status 429\n +user:\n +\| Where is my parcel\?\n +- gpt-5: .*\n +reply:/)
})

test('a reply cannot move the cursor or pass for a line of ours', async () => {
  const app = await appWith(ASKS, () => ({ text: '\x1b[2J\nfailure:' }))
  succeeded(await app.run([], ON))
  expect(await shown(app, 'a')).toMatch(/\| \\u001b\[2J\n +\| failure:/)
})

test.for(['a list of messages', 'one growing string', 'a first message with a time in it', 'a sliding window'])(
  'twice the turns make twice the file and twice the display, with %s',
  async (SHAPE) => {
    const app = await appWith('transcripts/long-conversation.js')
    const sizes = async (TURNS) => {
      succeeded(await app.run([], { ...ON, SHAPE, TURNS }))
      return [app.read(FILE).length, (await shown(app, 'a', '--all')).length]
    }
    const [short, long] = [await sizes('100'), await sizes('200')]
    expect(Math.max(long[0] / short[0], long[1] / short[1])).toBeLessThan(2.2)
  },
)

test('a damaged file is refused by its line', async () => {
  const app = await appWith(ASKS)
  succeeded(await app.run([], ON))
  app.write({ [FILE]: app.read(FILE).replace('"steps":[0]', '"steps":[7]') })
  expect((await app.cli('show', 'a', '--transcripts')).stderr).toContain(
    'evidence.transcripts.jsonl, line 2: it refers to',
  )
})
