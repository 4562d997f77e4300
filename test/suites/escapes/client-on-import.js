import { test } from 'vitest'
import { call } from './call.js'

await call()

test('a', () => {})
