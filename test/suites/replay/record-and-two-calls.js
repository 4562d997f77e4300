import { test } from 'vitest'
import { ask } from './client.js'

test('a', async ({ usage }) => {
  usage.record({ model: 'm', input: 1, output: 1 })
  await ask()
  await ask()
})
