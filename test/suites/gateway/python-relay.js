import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { test } from 'vitest'
import { ask, post, VENDOR } from './client.js'

test('a', async ({ usage }) => {
  const env = await usage.env({ ...process.env, OPENAI_BASE_URL: `${VENDOR}/v1` })
  const relay = spawn(process.env.PYTHON, ['relay.py'], { env })
  const port = Number(await once(relay.stdout, 'data'))
  const relayed = async () => (await post(`http://127.0.0.1:${port}/v1/chat/completions`, { model: 'gpt-5' })).json()
  await relayed()
  // The direct call is under way all through the relayed one, and has the same counts.
  await Promise.all([ask('hello', { how: 'slow' }), relayed()])
  relay.kill()
})
