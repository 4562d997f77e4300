import { execSync } from 'node:child_process'
import { test } from 'vitest'

test('a', () => execSync('node agent.js'))
