import { createServer } from 'node:http'
import { buffer } from 'node:stream/consumers'
import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { bodyText } from '../../src/wire/body-text.js'
import { allRecords, config, projectOf, shared, succeeded } from '../support/project.js'
import { listen } from '../support/vendor.js'

const ANSWERS = {
  '/v1/audio/transcriptions': {
    text: 'hello',
    usage: { type: 'tokens', input_tokens: 14, output_tokens: 45, total_tokens: 59 },
  },
  '/v1/images/edits': {
    data: [{ b64_json: 'AAAA' }],
    usage: { input_tokens: 50, output_tokens: 272, total_tokens: 322 },
  },
  '/v1/batches': { id: 'batch_0123456789abcdef01', object: 'batch', status: 'validating' },
  '/v1/files': { id: 'file-1', object: 'file' },
}

async function uploadProject() {
  const requests = []
  const server = await listen(
    createServer(async (request, response) => {
      requests.push([request.url, (await buffer(request)).length])
      response.setHeader('content-type', 'application/json').end(JSON.stringify(ANSWERS[request.url]))
    }),
  )
  return { requests, app: projectOf('uploads/files-and-jobs.js', { VENDOR: server.url }) }
}

test('uploads and hosted jobs are calls, with their usage where the answer has it', async () => {
  const { app } = await uploadProject()
  const { evidence } = succeeded(await app.run())
  expect(allRecords(evidence).map(({ model, tokens }) => [model, tokens.input, tokens.output])).toEqual([
    ['listener', 14, 45],
    ['painter', 50, 272],
    [null, null, null],
    ['listener', 14, 45],
  ])
})

test('a budget refuses them', async () => {
  const { app, requests } = await uploadProject()
  app.write({ 'vitest.config.js': config({}, { budgets: { max_turns: 0 } }) })
  expect([(await app.vitest()).output, requests]).toEqual([expect.stringContaining('4 failed'), []])
})

test('a body is sent as it was when fetch was called, though its caller reuses it', async () => {
  const { url } = await listen(createServer((request, response) => request.pipe(response)))
  const { evidence } = succeeded(await projectOf('uploads/reused-bodies.js', { VENDOR: url }).run())
  expect(allRecords(evidence)).toHaveLength(9)
})

test('so is a form of happy-dom', async () => {
  const echo = createServer((request, response) => {
    request.pipe(response.setHeader('access-control-allow-origin', '*').setHeader('access-control-allow-headers', '*'))
  })
  const app = projectOf('uploads/reused-bodies.js', { VENDOR: (await listen(echo)).url })
  const { evidence } = succeeded(await app.run(['--environment=happy-dom', '-t', 'a form']))
  expect(allRecords(evidence)).toHaveLength(3)
})

describe('once recorded', () => {
  const runs = shared(async () => {
    const { app, requests } = await uploadProject()
    succeeded(await app.run([], { QUICKSTARTED_MODE: 'record' }))
    const same = await app.run([], { QUICKSTARTED_MODE: 'replay' })
    const changed = await app.run([], { QUICKSTARTED_MODE: 'replay', BYTE: '2' })
    return { requests, same, changed }
  })

  test('they replay with no call', async () => {
    const { requests, same } = await runs()
    succeeded(same)
    expect(requests).toHaveLength(4)
  })

  test('another file misses', async () => {
    expect((await runs()).changed.output).toContain('3 failed | 1 passed')
  })
})

test('a form reads the same whatever its boundary, with each text as it was given', async () => {
  const text = fc.string({ unit: fc.constantFrom('a', 'é', '-', '"', ' ', '\r\n', ';') })
  const fields = fc.dictionary(fc.stringMatching(/^[a-z]{1,8}$/), text)
  const read = async (form) => {
    const encoded = new Response(form)
    return bodyText(Buffer.from(await encoded.arrayBuffer()), (name) => encoded.headers.get(name) ?? undefined)
  }
  const property = fc.asyncProperty(fields, fc.uint8Array(), async (given, bytes) => {
    const form = new FormData()
    for (const [name, value] of Object.entries(given)) form.append(name, value)
    form.append('the_file', new Blob([bytes]), 'a.bin')
    expect(JSON.parse(await read(form))).toEqual({
      ...given,
      the_file: { bytes: bytes.length, sha256: expect.any(String) },
    })
    expect(await read(form)).toBe(await read(form))
  })
  await fc.assert(property, { seed: 12, numRuns: 200 })
})
