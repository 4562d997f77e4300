import { afterAll, afterEach, aroundEach, beforeAll, beforeEach, expect, test } from 'vitest'
import { ask } from './client.js'

await ask()
beforeAll(() => ask())
afterAll(() => ask())

aroundEach(async (run) => {
  await ask()
  await run()
  await ask()
})
beforeEach(async () => void (await ask()))
afterEach(() => ask())

test.concurrent.for([1, 2])('a %i', async (_, { mine, onTestFinished }) => {
  expect(mine).toBe(7)
  onTestFinished(() => ask())
  await ask()
})
