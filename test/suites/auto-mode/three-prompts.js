import { test } from 'vitest'
import { ask } from './client.js'

test('a', async () => {
  await ask('one')
  await ask(process.env.PROMPT)
  await ask('three')
})
