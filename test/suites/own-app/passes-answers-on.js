import { once } from 'node:events'
import { createServer } from 'node:http'
import { json } from 'node:stream/consumers'
import { afterAll, test } from 'vitest'
import { post } from './client.js'

const askVendor = async (body) => (await post('/v1/chat/completions', body)).json()

// Its worker began at import, so nothing shows for which request it asks.
const jobs = []
const worker = setInterval(() => jobs.shift()?.(), 2)
const queued = (body) => new Promise((resolve) => jobs.push(() => resolve(askVendor(body))))

let kept
const ROUTES = {
  queue: queued,
  renamed: async (body) => ({ ...(await queued(body)), id: 'our-own' }),
  cache: (body) => (kept ??= askVendor(body)),
  itself: () => ({ id: 'made-up', choices: [], usage: { prompt_tokens: 7, completion_tokens: 7 } }),
}

const server = createServer(async (request, response) => {
  const answer = await ROUTES[request.url.split('/')[1]](await json(request))
  response.setHeader('content-type', 'application/json').end(JSON.stringify(answer))
})
await once(server.listen(0, '127.0.0.1'), 'listening')
afterAll(() => {
  clearInterval(worker)
  server.close()
})

async function askApp(route) {
  const url = `http://127.0.0.1:${server.address().port}/${route}/chat/completions`
  await (await post(url, { model: 'gpt-5', messages: [] })).json()
}

test.for(['queue', 'renamed', 'cache', 'cache', 'itself'])('%s', (route) => Promise.all([askApp(route), askApp(route)]))
