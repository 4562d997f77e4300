import { expect, test } from 'vitest'
import { ask } from './client.js'

test('a', async () => expect(await ask('<b>a private question</b>')).toBe('other'))
