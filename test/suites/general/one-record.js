import { test } from 'vitest'

test('a', ({ usage }) => usage.record({ model: 'gpt-5', input: 1, output: 1 }))
