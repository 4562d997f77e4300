import { expect, test } from 'vitest'
import { claude, last } from './sdks.js'

let resume

test('delegates', async ({ usage }) => {
  const result = await last(usage.track(claude('go')))
  resume = result.session_id
})

test('resumes', ({ usage }) => last(usage.track(claude('again', { resume }))))

test('errs', async ({ usage }) => {
  await expect(last(usage.track(claude('FAIL', { includePartialMessages: true })))).rejects.toThrow('400')
})

test('leaves', async ({ usage }) => {
  for await (const message of usage.track(claude('once more', { resume }))) {
    if (message.type === 'assistant') break
  }
})
