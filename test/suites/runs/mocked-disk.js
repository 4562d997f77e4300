import mockFs from 'mock-fs'
import { test } from 'vitest'
import { ask } from './client.js'

test('a', async () => {
  mockFs({})
  await ask().finally(mockFs.restore)
})
