import { expect, test } from 'vitest'
import { ask } from './client.js'

test.for([0, 1, 2, 3, 4, 5])('case %i', { retry: 2 }, async (id) => {
  expect(await ask(`case ${id % Number(process.env.DISTINCT ?? 6)}`, { model: 'large' })).toBe('right')
})
