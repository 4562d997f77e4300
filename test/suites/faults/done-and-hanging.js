import { writeFileSync } from 'node:fs'
import { test } from 'vitest'
import { ask } from './client.js'

writeFileSync('worker.pid', String(process.pid))

test('done', () => ask())

test('running', { timeout: 20_000 }, async () => {
  await ask()
  await ask('hi', { how: 'hang' })
})
