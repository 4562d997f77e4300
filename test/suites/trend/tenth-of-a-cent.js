import { test } from 'vitest'

test('a', ({ usage }) => usage.record({ model: 'gpt-5', input: 800, output: 0, cache_read: 0 }))
