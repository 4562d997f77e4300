import { spawn } from '@lydell/node-pty'
import { expect, test } from 'vitest'

const PRINT = ['-p', 'Object.keys(process.env).sort().join()']

function variablesIn(options) {
  const terminal = spawn(process.execPath, PRINT, options)
  return new Promise((resolve) => terminal.onData((text) => resolve(text.trim().split(','))))
}

test("the outer terminal's variables are dropped, and ours are taken out", async () => {
  process.env.TMUX = 'outer'
  const options = {}
  const variables = await variablesIn(options)
  expect(variables.filter((name) => /^(TMUX|NODE_OPTIONS|_QUICKSTARTED)/.test(name))).toEqual([])
  expect([process.env.NODE_OPTIONS, options.env?.NODE_OPTIONS]).toEqual([undefined, undefined])
})

test('an environment of its own stays as it is', async () => {
  expect(await variablesIn({ env: { TMUX: 'kept' } })).toEqual(['PWD', 'TERM', 'TMUX'])
})
