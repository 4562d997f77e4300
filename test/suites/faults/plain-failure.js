import { expect, test } from 'vitest'
import { ask } from './client.js'

test('fails', () => expect(1).toBe(2))

test('is refused', { skip: !process.env.VENDOR }, () => ask().catch(() => {}))
