import { test } from 'vitest'

test('a', ({ usage }) => usage.record({ model: 'new-1.5', input: 1e6, output: 0 }))
