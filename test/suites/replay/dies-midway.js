import { test } from 'vitest'
import { ask } from './client.js'

test('a', async () => {
  await ask()
  if (process.env.DIE) process.kill(process.pid, 'SIGKILL')
  await ask()
})

test('b', () => ask())
