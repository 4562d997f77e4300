// Each program makes one call, with the minute that it is given at the start of a long system prompt.

import { execFileSync } from 'node:child_process'
import { expect, test } from 'vitest'
import { TEXTS } from './texts.js'

const PROGRAMS = {
  node: (args) => execFileSync(process.execPath, ['agent.js', ...args], { env: process.env }),
  python: async (args, usage) => execFileSync(process.env.PYTHON, ['agent.py', ...args], { env: await usage.env() }),
}

test('a', { timeout: 0 }, async ({ usage }) => {
  for (const minute of ['10:01 ', '10:02 '])
    await PROGRAMS[process.env.PROGRAM]([minute, TEXTS.prose('a', 2000)], usage)
  expect(usage.calls().map(({ cache_break }) => cache_break?.kind)).toEqual([undefined, 'system'])
})
