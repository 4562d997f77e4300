import { test } from 'vitest'
import { ask, sleep } from './client.js'

test('fails', async () => {
  await ask()
  await sleep(1500)
  throw new Error('no')
})

test('never', () => ask('never'))
