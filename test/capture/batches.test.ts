import { createServer } from 'node:http'
import { text } from 'node:stream/consumers'
import { expect, test } from 'vitest'
import { named, projectOf, recordsOf, shared } from '../support/project.js'
import { listen } from '../support/vendor.js'

const message = (id) => ({
  type: 'message',
  id,
  model: 'm',
  content: [],
  usage: { input_tokens: 1000, output_tokens: 100 },
})
const generated = (responseId) => ({
  response: {
    responseId,
    modelVersion: 'm',
    usageMetadata: { promptTokenCount: 1000, candidatesTokenCount: 100, totalTokenCount: 1100 },
  },
})
const lines = (...items) => items.map((item) => `${JSON.stringify(item)}\n`).join('')

function answerTo({ url, method, headers }, body, serial) {
  const anthropicId = /msgbatch_\w+/.exec(url)?.[0] ?? `msgbatch_${String(serial).padStart(24, '0')}`
  if (url.endsWith('/results')) {
    const succeeded = (id) => ({ custom_id: id, result: { type: 'succeeded', message: message(id) } })
    return lines(
      succeeded('a'),
      { custom_id: 'b', result: { type: 'errored', error: { type: 'error' } } },
      succeeded('c'),
    )
  }
  if (url.includes('/messages/batches')) {
    const results_url = `http://${headers.host}/v1/messages/batches/${anthropicId}/results`
    return JSON.stringify({ id: anthropicId, type: 'message_batch', processing_status: 'ended', results_url })
  }
  if (url.includes('/messages')) return JSON.stringify(message('plain'))
  if (url.includes(':download')) return lines(generated('a'), { error: { code: 3 } }, generated('b'))
  if (method === 'POST')
    return JSON.stringify({ name: body.includes('files/input') ? 'batches/file' : 'batches/inline' })
  const isInline = url.endsWith('inline')
  const output = isInline
    ? { inlinedResponses: { inlinedResponses: ['a', 'b'].map(generated) } }
    : { responsesFile: 'files/batch-file' }
  return JSON.stringify({
    name: isInline ? 'batches/inline' : 'batches/file',
    done: true,
    metadata: { output },
    response: output,
  })
}

/** Runs the suite against a vendor that puts `extra` after the results in each file of them. */
async function runWith(extra, env) {
  let serial = 0
  const { url } = await listen(
    createServer(async (request, response) => {
      const type = request.url.endsWith('/results') ? 'application/x-jsonl' : 'application/json'
      const answer = answerTo(request, await text(request), serial++)
      response.writeHead(200, { 'content-type': type }).end(answer.endsWith('\n') ? answer + extra : answer)
    }),
  )
  const prices = { 'pricing.toml': '[models]\nm = { input = 2, output = 10, tiers = { batch = 0.5 } }' }
  const app = projectOf('batches.js', { VENDOR: url, ...env }, prices)
  return (await app.run()).evidence
}

const run = shared(() => runWith('', { QUICKSTARTED_MAX_RUN_USD: '100' }))

test.for([
  ['anthropic, read twice', 3, 0.006],
  ['gemini, inline', 2, 0.003],
  ['gemini, from a file', 2, 0.003],
])("a batch's results count once, at the batch rate, and end no capped run: %s", async ([name, calls, usd]) => {
  expect(named(await run(), name)).toMatchObject({
    outcome: 'passed',
    totals: { calls, estimated_cost_usd: usd, cost_status: 'complete' },
  })
})

test('a batch whose results are not read has unknown usage', async () => {
  expect(recordsOf(named(await run(), 'anthropic, never read'))).toMatchObject([
    { usage_gap: 'queued', cost_status: 'unavailable' },
  ])
})

test.for([
  ['without its answer', lines({ custom_id: 'd', key: 'd', result: { type: 'succeeded' } }), 0.006],
  ['of a new kind', lines({ result: { type: 'partly_done' } }), 0.006],
  // Anthropic's SDK stops at this line, so its whole batch stays unknown.
  ['that is no JSON', '{"custom_id":"d","response":{"usa\n', 0.003],
])('a result %s has unknown usage, and the others count', async ([, extra, usd]) => {
  const evidence = await runWith(extra)
  const unknown = { calls_without_usage: 1, cost_status: 'partial' }
  expect(named(evidence, 'anthropic, read twice').totals).toMatchObject({ ...unknown, estimated_cost_usd: usd })
  expect(named(evidence, 'gemini, from a file').totals).toMatchObject({ ...unknown, estimated_cost_usd: 0.003 })
})
