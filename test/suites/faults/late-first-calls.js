// Each test makes its first call only after it has ended, while no test runs.
import { afterAll, expect, test } from 'vitest'
import { ask, sleep } from './client.js'

let endOfTests
const testsEnded = new Promise((resolve) => (endOfTests = resolve))
const late = []
const askLater = () => late.push(testsEnded.then(() => ask()))

test('passes', async () => {
  askLater()
  await sleep(50)
})

test('fails', () => {
  askLater()
  expect(1).toBe(2)
})

let attempts = 0
test('passes when retried', { retry: 1 }, () => {
  if (++attempts === 1) askLater()
  expect(attempts).toBe(2)
})

test('never calls', () => sleep(1000))

afterAll(() => {
  endOfTests()
  return Promise.all(late)
})
