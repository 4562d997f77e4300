import { exec } from 'node:child_process'
import { promisify } from 'node:util'
import { test } from 'vitest'

for (let n = 0; n < 20; n++) {
  test.concurrent(`t${n}`, async ({ usage, expect }) => {
    await promisify(exec)(`node agent.js t${n}`)
    expect(usage.totals().calls).toBe(2)
  })
}
