import { execSync } from 'node:child_process'
import { test } from 'vitest'
import { limits } from './client.js'

test('a', limits({ max_seconds: 2 }, { timeout: 60_000 }), () => execSync('node agent.js'))
