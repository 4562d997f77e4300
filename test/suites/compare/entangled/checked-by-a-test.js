import { describe, expect, test } from 'vitest'
import { ask } from './client.js'

describe('refund', () => {
  let answer

  test('asks', async () => {
    answer = await ask('refund', { model: 'large' })
  })

  test('checks', () => expect(answer).toBe('right'))

  test('follows up', async () => {
    expect(answer).toBe('right')
    await ask('and then?', { model: 'large' })
  })
})

test('adds', () => expect(1 + 1).toBe(2))
