import { execFileSync } from 'node:child_process'
import { test } from 'vitest'
import { timeInTurns } from './timing.js'

test('children', { timeout: 0 }, () => timeInTurns(2, () => execFileSync(process.execPath, ['child.js'])))
