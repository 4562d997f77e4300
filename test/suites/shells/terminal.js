import { spawn } from '@lydell/node-pty'
import { expect, test } from 'vitest'

function inTerminal(file, args, options) {
  const terminal = spawn(file, args, options)
  let output = ''
  terminal.onData((text) => {
    output += text
  })
  return new Promise((resolve) => terminal.onExit(() => resolve(output)))
}

test('a', async () => expect(await inTerminal('node', ['agent.js'])).toMatch(/^answer/))
