import { test } from 'vitest'
import { ask } from './client.js'

// The body, its list of messages and the message are three levels.
const levels = process.env.DEPTH - 3

test('a', () => ask(JSON.parse(`${'['.repeat(levels)}"a"${']'.repeat(levels)}`), { user: crypto.randomUUID() }))
