import { expect, test } from 'vitest'
import { ask } from './client.js'

const { REFUNDS = 6, MODEL } = process.env
const numbers = (length) => Array.from({ length }, (_, at) => at)

test.for(numbers(REFUNDS))('refund %i', async (id) => {
  expect(await ask(`refund ${id}`, { model: MODEL })).toBe('right')
})

test.for(numbers(200 - REFUNDS))('question %i', async (id) => {
  expect(await ask(`question ${id}`, { model: 'tiny' })).toBe('right')
})
