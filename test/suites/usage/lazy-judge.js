import { expect, test } from 'vitest'
import { ask } from './client.js'

/** Like a query builder, it sends each time that something waits for it. */
function lazily(send) {
  // biome-ignore lint/suspicious/noThenProperty: it stands for a library's own thenable
  return { then: (...handlers) => send().then(...handlers) }
}

test('graded', async ({ usage }) => {
  await ask('the question')
  expect(await usage.judge(() => lazily(() => ask('the grade')))).toBe('answer 2')
  await expect(usage.judge(() => lazily(() => Promise.reject(new Error('no grade'))))).rejects.toThrow('no grade')
})

test('with one builder for two grades', async ({ usage }) => {
  let sent = 0
  const builder = lazily(async () => ++sent)
  expect([await usage.judge(() => builder), await usage.judge(() => builder)]).toEqual([1, 2])
})
