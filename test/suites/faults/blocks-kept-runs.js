import { rmSync, writeFileSync } from 'node:fs'
import { test } from 'vitest'
import { ask } from './client.js'

test('a', () => {
  rmSync('.quickstarted/runs', { recursive: true })
  writeFileSync('.quickstarted/runs', '')
  return ask()
})
