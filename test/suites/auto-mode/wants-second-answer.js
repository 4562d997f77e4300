import { expect, test } from 'vitest'
import { ask } from './client.js'

test('a', { retry: 1 }, async () => expect(await ask()).toBe('answer 2'))
