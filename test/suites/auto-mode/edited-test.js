import { test } from 'vitest'
import { ask } from './client.js'
import word from './word.json'

test('a', () => ask(`a ${word}`))

test('same', () => ask('same'))
