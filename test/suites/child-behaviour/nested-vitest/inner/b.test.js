import { execSync } from 'node:child_process'
import { test } from 'vitest'
import { ask } from '../client.js'

test('inner', async () => {
  await ask()
  execSync('node agent.js')
})
