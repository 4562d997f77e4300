import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { expect, test, vi } from 'vitest'
import { sleep } from './client.js'

test('a', async ({ usage }) => {
  const child = spawn('node', ['agent.js'])
  await vi.waitUntil(() => usage.calls().length === 2, 30_000)
  await sleep(300)
  child.kill('SIGKILL')
  expect(await once(child, 'exit')).toEqual([null, 'SIGKILL'])
})
