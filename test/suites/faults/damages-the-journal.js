import { appendFileSync, readdirSync } from 'node:fs'
import { test } from 'vitest'
import { ask } from './client.js'

test('before', () => ask())

test('during', async () => {
  await ask()
  const journal = readdirSync('.quickstarted/journal', { recursive: true }).find((name) => name.endsWith('.jsonl'))
  appendFileSync(`.quickstarted/journal/${journal}`, '\n[["usage",9,2,[{"mo\n')
})
