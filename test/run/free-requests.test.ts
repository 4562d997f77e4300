import { createServer } from 'node:http'
import { text } from 'node:stream/consumers'
import { expect, test } from 'vitest'
import { HAS_NAMESPACES } from '../support/namespace.js'
import { project, projectOf, succeeded, suite } from '../support/project.js'
import { RECORD, REPLAY } from '../support/recordings.js'
import { listen } from '../support/vendor.js'

const OPENAI_API_KEY = 'sk-dummy-Qw7Er8Ty9Ui0Op1As2Df3'
const CAUSE = 'Replay puts a placeholder in place of your key'

/** A vendor that checks the key, or with `takesAnyKey` a mock of one. */
async function freeVendor(takesAnyKey = false) {
  const paths = []
  const server = createServer(async (request, response) => {
    const { input } = JSON.parse((await text(request)) || '{}')
    paths.push(request.url)
    const isKnown = takesAnyKey || request.headers.authorization === `Bearer ${OPENAI_API_KEY}`
    response.writeHead(isKnown ? 200 : 401, { 'content-type': 'application/json' })
    response.end(JSON.stringify(isKnown ? { about: input } : { error: { message: 'Incorrect API key' } }))
  })
  return { paths, env: { VENDOR: (await listen(server)).url, OPENAI_API_KEY } }
}

test('a mock in another process answers moderation and counts of tokens in replay', async () => {
  const { paths, env } = await freeVendor(true)
  succeeded(await projectOf('free-requests/questions.js', env).run([], REPLAY))
  expect(paths).toHaveLength(5)
})

test('the suite’s own server gets every request, and its answers stay as they are', async () => {
  const app = projectOf('free-requests/own-answers.js', { OPENAI_API_KEY })
  for (const mode of [RECORD, REPLAY]) succeeded(await app.run([], mode))
})

const explained = (output, status) =>
  output.match(new RegExp(`Error: ${status} .*skip the test in replay.\n${CAUSE}.*`, 'g'))

test('replay says why the vendor rejects a request that is not recorded', async () => {
  const app = projectOf('free-requests/stateful.js', (await freeVendor()).env)
  succeeded(await app.run([], RECORD))
  const { output } = await app.run([], REPLAY)
  expect(explained(output, 401)).toEqual(Array(3).fill(expect.stringContaining('Incorrect API key')))
})

test.skipIf(!HAS_NAMESPACES)('it says the same where the vendor cannot be reached', async () => {
  const env = { VENDOR: 'https://api.openai.com', OPENAI_API_KEY }
  const app = project({ 'a.test.js': suite('free-requests/stateful.js') }, env, ['unshare', '-rn'])
  expect(explained((await app.run([], REPLAY)).output, 402)).toHaveLength(3)
})
