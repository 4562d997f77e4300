import { test } from 'vitest'
import { ask } from './client.js'
import { send } from './shop.js'

test('a', async () => {
  await send('/api/generate', { make: 'Ford', model: 'Focus' })
  await send('/api/generate', { make: 'Ford', model: 'Focus' })
  await ask()
})
