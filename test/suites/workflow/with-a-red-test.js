import { expect, test } from 'vitest'
import { ask } from './client.js'

test('a', () => ask())

test('red', () => expect(1).toBe(2))
