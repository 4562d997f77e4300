import { describe, expect, test } from 'vitest'
import { ask } from './client.js'

const { POLISH = 'gpt-5', HOW, THEN_DEFAULT, NO_KEY, WITHOUT_BAD_KEY, THEN } = process.env

describe.skipIf(NO_KEY)('agent', () => {
  test.for([1, 2])('case %i', async (id) => {
    await ask('polish', { model: POLISH, how: HOW, user: 'first try' }).catch(() => THEN_DEFAULT && ask('polish'))
    await ask(`case ${id}`)
  })
})

if (!WITHOUT_BAD_KEY) {
  test('reports a bad key', async () => {
    await ask('with a good key')
    await expect(ask('with a bad key', { how: '401' })).rejects.toThrow('401')
    if (THEN) await ask('an optional step', { how: THEN }).catch(() => {})
  })
}
