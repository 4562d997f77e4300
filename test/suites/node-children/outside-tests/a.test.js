import { spawnSync } from 'node:child_process'
import { test } from 'vitest'

spawnSync('node', ['agent.js'])

test('a', () => {})
