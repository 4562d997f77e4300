import { spawnSync } from 'node:child_process'
import { expect, test } from 'vitest'

const { PROMPT, WANTED } = process.env
const runAgent = () => String(spawnSync('node', ['agent.js', PROMPT]).stdout)

test('a', () => expect(runAgent() + runAgent()).toMatch(WANTED))
