import { setFlagsFromString } from 'node:v8'
import { runInNewContext } from 'node:vm'
import { expect, test } from 'vitest'
import { post, sleep } from './client.js'

setFlagsFromString('--expose-gc')

function heapInUse() {
  runInNewContext('gc')()
  return process.memoryUsage().heapUsed
}

test('a', { timeout: 0 }, async () => {
  const before = heapInUse()
  for (let n = 0; n < 40; n++) {
    const messages = [{ role: 'system', content: n + ' word'.repeat(400_000) }]
    await (await post('/v1/chat/completions', { model: 'gpt-5', messages })).text()
  }
  await sleep(100)
  expect(heapInUse() - before).toBeLessThan(30e6)
})
