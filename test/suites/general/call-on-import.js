import { test } from 'vitest'
import { ask } from './client.js'

await ask()

test('a', () => {})
