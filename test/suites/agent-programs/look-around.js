import { expect, test } from 'vitest'
import { PROGRAMS } from './programs.js'

const { PROGRAM, LOOP } = process.env

test('a', { timeout: 100_000 }, async ({ usage }) => {
  expect(await PROGRAMS[PROGRAM](usage, LOOP ? 'LOOP' : 'Look around')).toMatch(/answer \d/)
})
