import { once } from 'node:events'
import { createServer } from 'node:http'
import { Readable } from 'node:stream'

const head = { id: 'chatcmpl-1', created: 1, model: 'gpt-5' }
const usage = {
  prompt_tokens: 1200,
  completion_tokens: 80,
  total_tokens: 1280,
  prompt_tokens_details: { cached_tokens: 1000 },
}
const message = { role: 'assistant', content: 'You can return it within 30 days. '.repeat(10) }
const answer = JSON.stringify({
  ...head,
  object: 'chat.completion',
  choices: [{ index: 0, message, finish_reason: 'stop' }],
  usage,
})
const event = (fields) => `data: ${JSON.stringify({ ...head, object: 'chat.completion.chunk', ...fields })}\n\n`
const delta = event({ choices: [{ index: 0, delta: { content: ' word' }, finish_reason: null }], usage: null })
const block = Buffer.from(delta.repeat(400))

function* stream(bytes) {
  for (let sent = 0; sent < bytes; sent += block.length) yield block
  yield `${event({ choices: [], usage })}data: [DONE]\n\n`
}

const server = createServer((request, response) => {
  const megabytes = /^\/(\d+)\//.exec(request.url)?.[1]
  request.resume().on('end', () => {
    response.setHeader('content-type', megabytes ? 'text/event-stream' : 'application/json')
    if (megabytes) Readable.from(stream(megabytes * 1e6)).pipe(response)
    else response.end(answer)
  })
})
await once(server.listen(0, '127.0.0.1').unref(), 'listening')

/** Answers at once. A path that starts with a number streams that many megabytes. */
export const VENDOR = `http://127.0.0.1:${server.address().port}`
