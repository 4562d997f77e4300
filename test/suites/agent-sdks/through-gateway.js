import { test } from 'vitest'
import { VENDOR } from './client.js'
import { CLAUDE_ENVIRONMENT } from './programs.js'
import { claude, copilot, last } from './sdks.js'

const prompt = process.env.LOOP ? 'LOOP' : 'go'

const SDKS = {
  async claude(usage) {
    await last(usage.track(claude(prompt, { env: await usage.env(CLAUDE_ENVIRONMENT) })))
  },
  async copilot(usage) {
    const session = await copilot(await usage.gateway(`${VENDOR}/v1`))
    await usage.track(session).sendAndWait({ prompt })
  },
}

test('a', ({ usage }) => SDKS[process.env.SDK](usage))
