import { execFileSync } from 'node:child_process'
import { expect, test } from 'vitest'
import { VENDOR } from './client.js'

test('a', async ({ usage }) => {
  const env = await usage.env({ ...process.env, OPENAI_BASE_URL: `${VENDOR}/v1`, OPENAI_API_KEY: 'dummy' })
  const printed = execFileSync(process.env.PYTHON, ['agent.py'], { env, stdio: 'pipe' })
  expect(String(printed)).toMatch(/^answer 1.*response.completed/s)
  expect(usage.totals().calls).toBe(2)
})
