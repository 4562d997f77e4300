import fc from 'fast-check'
import { expect, test } from 'vitest'
import { batched, jsonPieces } from '../../src/views/pieces.js'

test('the pieces of any JSON value join to its text', () => {
  const long = fc.array(fc.jsonValue({ maxDepth: 1 }), { minLength: 99, maxLength: 301 })
  const value = fc.oneof(fc.jsonValue(), fc.record({ absent: fc.constant(undefined), items: long }))
  fc.assert(
    fc.property(value, (each) => [...batched(jsonPieces(each))].join('') === JSON.stringify(each)),
    { seed: 1 },
  )
})

test('no piece holds much of a long list', () => {
  const pieces = [...batched(jsonPieces({ run: { calls: Array(100_000).fill('ten letters') } }))]
  expect(Math.max(...pieces.map(({ length }) => length))).toBeLessThan(100_000)
})
