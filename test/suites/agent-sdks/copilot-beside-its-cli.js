import { spawn } from 'node:child_process'
import { writeFileSync } from 'node:fs'
import { test } from 'vitest'

test('a', ({ usage }) => {
  for (const name of ['copilot', 'copilot-runtime']) writeFileSync(name, '#!/bin/sh\nread line\n', { mode: 0o755 })
  const children = [spawn('./copilot', ['-p', 'Fix the typo']), spawn('./copilot-runtime', ['--headless', '--stdio'])]
  usage.track({ sendAndWait() {}, on() {} })
  for (const child of children) child.stdin.end()
})
