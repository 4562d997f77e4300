import { afterAll, expect, test } from 'vitest'
import { ask } from './client.js'

let paidRuns = 0
let freeRuns = 0

test('paid', async () => {
  await ask()
  expect(++paidRuns).not.toBe(2)
})

test('free', () => {
  freeRuns++
})

afterAll(() => expect(freeRuns).toBe(1))
