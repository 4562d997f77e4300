import { describe, expect, test } from 'vitest'
import { ask } from './client.js'

const { POLISH = 'gpt-5', HOW, NO_KEY, MATCH } = process.env

describe.skipIf(NO_KEY)('agent', () => {
  test.for([1, 2])('case %i', async (id, { usage }) => {
    await ask(`case ${id}`)
    await ask('polish', { model: POLISH, how: HOW }).catch(() => {})
    if (!MATCH) return
    await import('quickstarted/test')
    expect(usage).toCostLessThan(1)
  })
})

test('reports a bad key', async () => {
  await ask('with a good key')
  await expect(ask('with a bad key', { how: '401' })).rejects.toThrow('401')
})
