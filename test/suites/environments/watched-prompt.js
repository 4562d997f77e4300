import { test } from 'vitest'
import { ask } from './client.js'
import prompt from './prompt.json'

test('a', () => ask(prompt))
