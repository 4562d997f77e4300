import { test } from 'vitest'
import { chat } from './shop.js'

test('a', () => chat('hi', 21))
