import { beforeAll, test } from 'vitest'
import { ask } from './client.js'

beforeAll(() => ask('hook'))

test('a', async () => {
  await ask()
  await ask('x', { how: '400' }).catch(() => {})
})
