import { expect, test } from 'vitest'
import { ask } from './client.js'

test('a', async () => {
  await expect(ask('Where is my parcel?', { how: '429' })).rejects.toThrow('429')
  await ask('Where is my parcel?')
})
