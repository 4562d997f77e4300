import { expect, test } from 'vitest'
import { ask } from './client.js'

const { OTHERS = 80, SWAPPED = 3 } = process.env
const numbers = (length) => Array.from({ length }, (_, at) => at)
let latest

test.for(numbers(SWAPPED))('refund %i', async (id) => {
  latest = await ask(`refund ${id}`, { model: 'large' })
  expect(latest).toBe('right')
})

test('has the last answer graded', async () => {
  expect(await ask(`grade ${latest}`, { model: 'tiny' })).toBe('right')
})

test.runIf(process.env.COMPARED)('compares it with a reference', async () => {
  expect(latest).toBe(await ask('the reference', { model: 'tiny' }))
})

test.runIf(process.env.SCORED)('has it scored', async ({ usage }) => {
  await ask('write a rubric', { model: 'tiny' })
  usage.score('quality', (await ask(`grade ${latest}`, { model: 'tiny' })) === 'right')
})

test.for(numbers(OTHERS))('question %i', async (id) => {
  expect(await ask(`question ${id} ${process.env.DATED ? process.pid : ''}`, { model: 'tiny' })).toBe('right')
})
