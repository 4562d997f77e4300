import { test } from 'vitest'
import { ask } from './client.js'

test("it's $(changed)", () => ask(process.env.PROMPT).catch(() => {}))

test('same', () => ask())
