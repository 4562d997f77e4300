import { createServer } from 'node:http'
import { describe, expect, test } from 'vitest'
import { allRecords, named, projectOf, recordsOf, shared, succeeded } from '../support/project.js'
import { listen, vendor } from '../support/vendor.js'

const USAGE_GAPS = {
  'properties and clones': ['known'],
  'a second read of JSON': ['known'],
  'a reader with its own buffer': ['known'],
  'a late read': ['known'],
  'request bodies of every kind': ['known', 'known', 'known', 'known', 'known'],
  cancel: ['abandoned'],
  'abort in a stream': ['abandoned'],
  'destroy in node:http': ['abandoned'],
  'a broken stream': ['network_error'],
  'a refused connection': [],
  'only the status': ['known'],
}

describe('a suite that checks what it receives, run with us and without us', () => {
  const runs = shared(async () => {
    const [plain, watched, closed] = [await vendor(), await vendor(), await vendor()]
    closed.close()
    const app = projectOf('transparency.js', { CLOSED: closed.url })
    succeeded(await app.vitest([], plain.env))
    return { plain, watched, ...(await app.run([], watched.env)) }
  })

  test('receives the same', async () => {
    const { evidence } = succeeded(await runs())
    expect(evidence.tests.map(({ name }) => name).sort()).toEqual(Object.keys(USAGE_GAPS).sort())
  })

  test('sends the same', async () => {
    const { plain, watched } = await runs()
    const sent = ({ requests }) =>
      requests.map((request) => ({ ...request, headers: { ...request.headers, host: '' } }))
    expect(sent(watched)).toEqual(sent(plain))
  })

  test.for(Object.entries(USAGE_GAPS))('has for "%s" the usage %j', async ([name, gaps]) => {
    const records = recordsOf(named((await runs()).evidence, name))
    expect(records.map(({ usage_gap }) => usage_gap ?? 'known')).toEqual(gaps)
  })
})

describe('abandoning a stream', () => {
  const run = shared(async () => {
    const server = await vendor()
    const watcher = await listen(createServer((_request, response) => response.end(String(server.dropped.length))))
    return projectOf('transparency/abandoned-streams.js', { ...server.env, WATCHER: watcher.url }).run()
  })

  test('closes its connection at once', async () => {
    succeeded(await run())
  })

  test('keeps the counts that had arrived', async () => {
    expect(allRecords((await run()).evidence).map(({ tokens }) => [tokens.input, tokens.output])).toEqual([
      [null, null],
      [102, null],
    ])
  })
})

describe('a stream without usage', () => {
  const run = shared(async () => {
    const app = projectOf('transparency/stream-without-usage.js', (await vendor()).env)
    return succeeded(await app.run())
  })

  test('is unknown in the evidence', async () => {
    expect((await run()).evidence.totals).toMatchObject({
      calls: 1,
      calls_without_usage: 1,
      estimated_cost_usd: null,
      cost_status: 'unavailable',
    })
  })

  test('is unknown in the summary', async () => {
    const { stdout } = await run()
    expect(stdout).toContain('tokens: ? in / ? out, cache ? written / ? read')
    expect(stdout).not.toContain('estimated cost')
  })

  test('gets a warning that names the remedy', async () => {
    expect((await run()).stdout).toContain('stream_options.include_usage')
  })
})

test('an oversized answer reaches the caller whole, as unknown usage', async () => {
  const filler = Buffer.alloc(130 * 1024 * 1024, 'a')
  const server = await listen(
    createServer((request, response) => {
      const stream = request.url.includes('stream')
      response.setHeader('content-type', stream ? 'text/event-stream' : 'application/json')
      response.write(`${stream ? 'data: ' : ''}{"usage":{"prompt_tokens":1,"completion_tokens":1},"text":"`)
      response.write(filler)
      response.end('"}\n\n')
    }),
  )
  const env = { VENDOR: server.url, FILLER_BYTES: String(filler.length) }
  const { evidence } = succeeded(await projectOf('transparency/oversized-answers.js', env).run())
  expect(allRecords(evidence).map(({ usage_gap }) => usage_gap)).toEqual(['oversized', 'oversized'])
})

describe('mock-fs, two-way streams, a server’s own events and a shared signal', () => {
  const runs = shared(async () => {
    const server = await vendor()
    const app = projectOf('undisturbed.js', { ...server.env, WATCHED: '1' })
    async function guarded(mode) {
      const run = await app.cli('run', '--max-seconds=30', '--max-run-tokens=100000', `--mode=${mode}`)
      return { ...run, evidence: app.evidence() }
    }
    succeeded(await app.vitest([], { WATCHED: '' }))
    return { server, record: await guarded('record'), replay: await guarded('replay') }
  })

  test.for(['record', 'replay'])('work under every guard in %s mode', async (mode) => {
    const { evidence } = succeeded((await runs())[mode])
    expect(allRecords(evidence).map(({ usage_gap }) => usage_gap)).toEqual(Array(31).fill(undefined))
  })

  test('make the same calls with us as without us, and none in replay', async () => {
    expect((await runs()).server.bill).toHaveLength(62)
  })
})
