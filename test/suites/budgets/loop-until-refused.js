import { test } from 'vitest'
import { ask } from './client.js'

const options = JSON.parse(process.env.CALL)

test('a', async () => {
  for (;;) await ask('hi', options)
})
