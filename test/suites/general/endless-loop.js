import { test } from 'vitest'
import { askForEver } from './client.js'

test('a', () => askForEver())
