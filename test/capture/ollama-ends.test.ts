import { createServer } from 'node:http'
import { json } from 'node:stream/consumers'
import { setTimeout } from 'node:timers/promises'
import { expect, test } from 'vitest'
import { allRecords, projectOf, succeeded } from '../support/project.js'
import { RECORD, REPLAY } from '../support/recordings.js'
import { listen } from '../support/vendor.js'

const event = (response, done, more = {}) => ({ model: 'gpt-5', response, done, ...more })
const counts = (eval_count) => ({ prompt_eval_count: 10, eval_count })

const STREAMS = {
  'running counts': [event('N', false, counts(1)), event('o', false, counts(2)), event('.', true, counts(3))],
  'no counts': [event('N', false), event('o', false), event('.', true)],
  'an error': [event('N', false), { error: 'the runner stopped' }],
}

async function generate(request, response) {
  response.setHeader('content-type', 'application/x-ndjson')
  for (const each of STREAMS[(await json(request)).prompt]) {
    response.write(`${JSON.stringify(each)}\n`)
    await setTimeout(20)
  }
  response.end()
}

test("a stream that Ollama's SDK leaves at its last event is counted and replayed whole", async () => {
  const app = projectOf('recordings/ollama-ends.js', { VENDOR: (await listen(createServer(generate))).url })
  for (const mode of [RECORD, REPLAY]) {
    const { evidence } = succeeded(await app.run([], mode))
    expect(allRecords(evidence).map(({ tokens, usage_gap }) => usage_gap ?? tokens.output)).toEqual([
      3,
      'unreported',
      'vendor_error',
    ])
  }
})
