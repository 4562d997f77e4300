import { execFileSync } from 'node:child_process'
import { once } from 'node:events'
import { Worker } from 'node:worker_threads'
import { onTestFinished, test } from 'vitest'

const { upstream, program, script, client, callsPerTurn } = JSON.parse(process.env.SCENARIO)

async function bareProxy() {
  const proxy = new Worker('./bare-proxy.js', { workerData: upstream })
  onTestFinished(() => proxy.terminate())
  const [url] = await once(proxy, 'message')
  return url
}

test('calls', { timeout: 0 }, async ({ usage }) => {
  const url = usage ? await usage.gateway(upstream) : await bareProxy()
  console.log(String(execFileSync(program, [script, `${url}/v1`, client, callsPerTurn])))
})
