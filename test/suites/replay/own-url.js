import { expect, test } from 'vitest'
import { ask } from './client.js'

test('echoes', async () => expect(await ask(import.meta.url)).toBe(import.meta.url))
