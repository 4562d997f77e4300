import { describe, test } from 'vitest'

test.todo('later')

describe.skip('d', () => {
  test('a', () => {})
})
