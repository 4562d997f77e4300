import { beforeAll, test } from 'vitest'
import { ask } from './client.js'
import word from './word.json'

beforeAll(() => ask(`b ${word}`))

test('b', () => {})
