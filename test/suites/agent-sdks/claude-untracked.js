import { test } from 'vitest'
import { CLAUDE_ENVIRONMENT } from './programs.js'
import { claude, last } from './sdks.js'

test('metered', async ({ usage }) => last(claude('go', { env: await usage.env(CLAUDE_ENVIRONMENT) })))

test('unseen', () => last(claude('go')))
