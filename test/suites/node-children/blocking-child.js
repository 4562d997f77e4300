import { execFileSync } from 'node:child_process'
import { expect, test } from 'vitest'

test('a', () => expect(String(execFileSync('node', ['agent.js']))).toMatch(/^answer/))
