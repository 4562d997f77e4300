import { beforeAll, test } from 'vitest'
import { ask } from './client.js'

const { HOOK_MODEL = 'large', ONLY_CHECKS } = process.env

beforeAll(async () => {
  if (HOOK_MODEL !== 'none') await ask('Sum up the manual. '.repeat(4000), { model: HOOK_MODEL })
})

test('answers', async () => {
  if (!ONLY_CHECKS) await ask('why? '.repeat(8000), { model: 'large' })
})
