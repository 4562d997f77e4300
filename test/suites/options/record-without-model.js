import { test } from 'vitest'

test('a', ({ usage }) => usage.record({ input: 1, output: 0 }))
