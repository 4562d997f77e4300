import { once } from 'node:events'
import { createServer } from 'node:http'
import { ask, post } from './client.js'

export default async function setup() {
  await ask('seed')
  const server = createServer(async (_request, response) => {
    const answer = await post('/v1/chat/completions', { model: 'gpt-5' })
    response.end(await answer.text())
  })
  await once(server.listen(0, '127.0.0.1').unref(), 'listening')
  process.env.APP = `http://127.0.0.1:${server.address().port}`
  return () => ask('teardown')
}
