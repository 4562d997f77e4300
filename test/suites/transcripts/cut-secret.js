import { expect, test } from 'vitest'

test('a', ({ usage }) => {
  const reply = `The key is ${process.env.SHOP_TOKEN}, as you asked`
  usage.output({ 'ada@example.com': reply })
  expect(reply).not.toContain('key')
})
