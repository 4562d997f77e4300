import { spawn } from 'node:child_process'
import { test } from 'vitest'
import { ask, limits, sleep } from './client.js'

test('a', limits({ max_turns: 25 }), async ({ onTestFinished }) => {
  for (let n = 0; n < 4; n++) {
    const child = spawn('node', ['agent.js'], { env: { ...process.env, LOOP: '1' } })
    onTestFinished(() => void child.kill())
  }
  // The pauses leave the children a share of the budget.
  for (;;) {
    await ask()
      .then(() => sleep(150))
      .catch(() => {})
  }
})
