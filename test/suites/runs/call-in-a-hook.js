import { beforeAll, test } from 'vitest'
import { ask } from './client.js'

beforeAll(() => ask())

test('a', () => {})
