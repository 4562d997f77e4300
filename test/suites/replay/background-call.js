import { test } from 'vitest'
import { ask } from './client.js'

test('leaves a call in the background', async () => {
  await ask('the question')
  setImmediate(() => ask('a title', { how: 'slow' }).catch(() => {}))
})
