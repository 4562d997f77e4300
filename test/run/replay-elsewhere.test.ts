import { createServer } from 'node:http'
import { json } from 'node:stream/consumers'
import { expect, test } from 'vitest'
import { projectOf, succeeded } from '../support/project.js'
import { copyRecordings, RECORD, REPLAY } from '../support/recordings.js'
import { listen, vendor } from '../support/vendor.js'

/** Calls `save` twice, in the folder that the prompt names, and gives the calls no ids. */
async function gemini() {
  const requests = []
  const { url } = await listen(
    createServer(async (request, response) => {
      const { contents } = await json(request)
      requests.push(contents)
      const folder = /Work in (\S+)/.exec(contents[0].parts[0].text)[1]
      const functionCall = { name: 'save', args: { path: `${folder}/${contents.length}.txt` } }
      const parts = [contents.length < 5 ? { functionCall } : { text: 'Done.' }]
      const usageMetadata = { promptTokenCount: 9, candidatesTokenCount: 1, totalTokenCount: 10 }
      const answer = JSON.stringify({ candidates: [{ content: { parts }, finishReason: 'STOP' }], usageMetadata })
      response.end(request.url.includes('alt=sse') ? `data: ${answer}\n\n` : answer)
    }),
  )
  return { requests, env: { VENDOR: url } }
}

test('an AI SDK tool loop on Gemini replays in another folder, where its tool writes to this run’s', async () => {
  const server = await gemini()
  const checkout = () => projectOf('replay-elsewhere/gemini-tool-loop.js', server.env, { 'tmp/.keep': '' })
  const [here, there] = [checkout(), checkout()]
  succeeded(await here.run([], { ...RECORD, TMPDIR: here.path('tmp') }))
  copyRecordings(here, there)
  succeeded(await there.run([], { ...REPLAY, TMPDIR: there.path('tmp') }))
  expect(server.requests).toHaveLength(6)
})

test('the Vercel gateway does not replay one model’s answer for another', async () => {
  const app = projectOf('replay-elsewhere/vercel-gateway.js', (await vendor()).env)
  succeeded(await app.run([], { ...RECORD, MODEL: 'openai/gpt-5' }))
  succeeded(await app.run([], { ...REPLAY, MODEL: 'openai/gpt-5' }))
  const { code, output } = await app.run([], { ...REPLAY, MODEL: 'openai/gpt-5-mini' })
  expect(code).toBe(1)
  expect(output).toMatch(/ai-language-model-id\s+recorded: openai\/gpt-5\s+sent: +openai\/gpt-5-mini/)
})
