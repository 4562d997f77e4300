import { expect, test } from 'vitest'
import { ask } from './client.js'

test('is right', async () => {
  const answer = await ask('refund', { model: 'large' })
  expect(answer).toBe('right')
  expect(answer).toMatchSnapshot()
})

test('answers', async () => {
  expect(await ask('order', { model: 'large' })).toBeTruthy()
})
