import { createServer } from 'node:http'
import { json } from 'node:stream/consumers'
import { expect, test } from 'vitest'
import { classes, projectOf } from '../support/project.js'
import { filesIn, RECORD, REPLAY } from '../support/recordings.js'
import { listen } from '../support/vendor.js'

const idsOf = (text) => [...Buffer.from(text)].map((byte) => 7000 + byte)

async function generate(request, response) {
  const { model, prompt, context = [] } = await json(request)
  const counts = { prompt_eval_count: 10, eval_count: 1 }
  response.setHeader('content-type', 'application/x-ndjson')
  response.write(`${JSON.stringify({ model, response: 'No.', done: false })}\n`)
  response.end(`${JSON.stringify({ model, done: true, context: [...context, ...idsOf(prompt)], ...counts })}\n`)
}

// The SDK leaves a stream at its last event, so the call is still open when the next one goes out.
test("no file holds the ids of a secret that Ollama's SDK streamed, and its conversations replay", async () => {
  const app = projectOf('recordings/ollama-context.js', { VENDOR: (await listen(createServer(generate))).url })
  const outcomes = async (mode) =>
    (await app.run([], { ...mode, QUICKSTARTED_TRANSCRIPTS: '1' })).evidence.tests.flatMap(classes)
  const expected = [...Array(5).fill('passed'), 'failed']
  expect(await outcomes(RECORD)).toEqual(expected)

  const files = Object.entries({ ...filesIn(app), ...filesIn(app, '.quickstarted') })
  const withIds = files.filter(([, text]) => text.replace(/\s|\\n/g, '').includes(idsOf('Xq9mPzvL8jR4').join()))
  expect(withIds.map(([name]) => name)).toEqual([])
  expect(app.read('.quickstarted/evidence.transcripts.jsonl')).toContain('Returns take 30 days')
  expect(await outcomes(REPLAY)).toEqual(expected)
})
