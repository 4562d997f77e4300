import { test } from 'vitest'
import { runAgent } from './wasteful-agent.js'

test('a', () => runAgent('openai', 'a', { change: () => ({ system: `The PIN is ${process.env.DIGITS}.` }) }))
