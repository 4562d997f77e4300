import { ab } from 'quickstarted/test'
import { expect, test } from 'vitest'

test('page', ({ usage }) => {
  usage.record({ model: 'gpt-5', input: 1, output: 2 })
  expect([usage.totals().calls, document.title]).toEqual([1, expect.any(String)])
})

ab('sides', { sides: { a: 1, b: 2 } }, (value) => expect(value).toBeLessThan(3))
