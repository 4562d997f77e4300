import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { ask } from './client.js'

describe('refund', () => {
  let answer
  beforeAll(async () => {
    answer = await ask('refund', { model: 'large' })
  })
  test('is right', () => expect(answer).toBe('right'))
})

let greeting
test('greets', async () => {
  greeting = await ask('hello', { model: 'large' })
})
afterAll(() => expect(greeting).toBeDefined())
