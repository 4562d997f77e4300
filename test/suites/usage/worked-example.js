import { test } from 'vitest'

const USED = { model: 'claude-opus-5', input: 24, output: 4616, cache_write: 16812, cache_read: 104148 }

test('paid', ({ usage }) => usage.record(USED))

test('free', () => {})
