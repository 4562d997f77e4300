import { test } from 'vitest'

test('answers', () => {})
