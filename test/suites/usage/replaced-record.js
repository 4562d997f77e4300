import { test } from 'vitest'
import { ask } from './client.js'

test('replaces', async ({ usage }) => {
  await ask('hi', { stream: true })
  usage.record({ id: 'chatcmpl-1', input: 1, output: 1 })
  usage.child('other', ({ record }) => record({ id: 'chatcmpl-1', input: 7, output: 8 }))
})
