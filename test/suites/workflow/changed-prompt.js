import { test } from 'vitest'
import { ask } from './client.js'

test('a', () => ask('changed'))
