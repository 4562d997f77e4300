import { test } from 'vitest'
import { runAgent } from './wasteful-agent.js'

test('a', () =>
  runAgent('anthropic', 'a', {
    plan: `${'orders,stock,'.repeat(8)}orders`,
    resultSize: () => 800,
    change: ({ history }, turn) => (turn < 6 ? {} : { history: [history[0], ...history.slice(7)] }),
  }))
