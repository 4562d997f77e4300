import { readdirSync, statSync } from 'node:fs'
import { expect, test } from 'vitest'
import { canned } from '../support/canned.js'
import { projectOf, succeeded } from '../support/project.js'
import { filesIn, RECORD, REPLAY, recorded } from '../support/recordings.js'

const ids = [7654321, 5]
const last = { model: 'gpt-5', response: 'No.', done: true, context: ids, prompt_eval_count: 1, eval_count: 1 }
const events = [{ model: 'gpt-5', response: 'Well', done: false }, last]
const chat = {
  choices: [{ index: 0, message: { content: 'No.' }, token_ids: [11], finish_reason: 'stop' }],
  prompt_token_ids: ids,
  usage: { prompt_tokens: 1, completion_tokens: 1 },
}
const ANSWERS = {
  whole: { body: JSON.stringify(last) },
  streamed: { content_type: 'application/x-ndjson', body: events.map((each) => `${JSON.stringify(each)}\n`).join('') },
  vllm: { body: JSON.stringify(chat) },
}

async function filesWithIds(PROMPT) {
  // The suite must not spell the ids out, since Vitest 5 caches its source in the project.
  const env = { ...(await canned(ANSWERS)).env, PROMPT, IDS: JSON.stringify(ids) }
  const app = projectOf('recordings/prompt-ids.js', env)
  succeeded(await app.run([], { ...RECORD, QUICKSTARTED_TRANSCRIPTS: '1' }))
  const files = readdirSync(app.root, { recursive: true }).filter((name) => statSync(app.path(name)).isFile())
  const withIds = files.filter((name) => app.read(name).includes(String(ids[0])))
  succeeded(await app.run([], REPLAY))
  return withIds
}

test('no file holds the ids of a prompt with a secret, and its conversation replays', async () => {
  expect(await filesWithIds('DB_PASSWORD=Xq9$mPzvL8jR')).toEqual([])
})

test('a prompt without a secret replays with its ids', async () => {
  expect(await filesWithIds('Why?')).toHaveLength(3)
})

test('rewriting an old recording takes the ids out of its answers and its requests', async () => {
  const exchange = (body) => ({
    request: { method: 'POST', path: '/whole/api/generate', body: { model: 'gpt-5', ...body } },
    response: { status: 200, headers: { 'content-type': 'application/json' }, json: last },
  })
  const env = { ...(await canned(ANSWERS)).env, PROMPT: 'DB_PASSWORD=Xq9$mPzvL8jR', IDS: JSON.stringify(ids) }
  const app = projectOf('recordings/prompt-ids.js', env)
  succeeded(await app.run(['-t', 'whole'], RECORD))
  const [[name, text]] = Object.entries(filesIn(app))
  const exchanges = [exchange({ prompt: 'DB_PASSWORD=[redacted]' }), exchange({ prompt: 'Go on', context: ids })]
  const old = { format_version: 2, test: JSON.parse(text).test, executions: [{ side: null, repetition: 1, exchanges }] }
  app.write({ [`__recordings__/${name}`]: JSON.stringify(old) })

  succeeded(await app.cli('recordings', '--rewrite'))
  expect(recorded(app)).not.toContain(String(ids[0]))
  succeeded(await app.run(['-t', 'whole'], REPLAY))
})
