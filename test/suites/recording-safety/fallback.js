import { beforeAll, test } from 'vitest'
import { ask } from './client.js'

const options = { timeout: Number(process.env.TIMEOUT ?? 20_000) }

if (process.env.HOOK) beforeAll(() => ask('hook').catch(() => {}))

test('plain', options, async () => {
  await ask('first')
  await ask('second')
})

test('falls back', options, () => ask('second').catch(() => ask('second', { model: 'fallback' })))
