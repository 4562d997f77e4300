import { expect, test } from 'vitest'

test('usage.record refuses a negative count', ({ usage }) => {
  expect(() => usage.record({ input: -1 })).toThrow('input must be a whole number')
})

test('usage.record refuses a fraction', ({ usage }) => {
  expect(() => usage.record({ output: 1.5 })).toThrow('output must be a whole number')
})

test('usage.record refuses a count that is text', ({ usage }) => {
  expect(() => usage.record({ output: '3' })).toThrow('got "3"')
})

test('usage.record names the field nearest to a misspelt one', ({ usage }) => {
  expect(() => usage.record({ cache_reads: 1 })).toThrow('nearest valid one is "cache_read"')
})

test('a missing argument is named as missing', async ({ usage }) => {
  expect(() => usage.child('research')).toThrow('usage.child: fn must be a function, got undefined')
  await expect(usage.env(null)).rejects.toThrow('usage.env: base must be an object, got null')
})

test('children nest 100 deep and no deeper', ({ usage }) => {
  const nest = (depth) => usage.child('deep', () => depth > 1 && nest(depth - 1))
  nest(100)
  expect(() => nest(101)).toThrow('limit of 100')
})
