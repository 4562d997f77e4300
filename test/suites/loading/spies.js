import { execSync } from 'node:child_process'
import Module from 'node:module'
import path from 'node:path'
import { expect, test, vi } from 'vitest'
import { ask } from './client.js'

const SPIES = {
  'path.resolve': () => vi.spyOn(path, 'resolve').mockReturnValue('/nowhere'),
  'path.join': () => vi.spyOn(path, 'join').mockReturnValue('/nowhere'),
  'Module._load': () => vi.spyOn(Module, '_load').mockReturnValue({}),
  require: () => vi.spyOn(Module.prototype, 'require').mockReturnValue({}),
  process() {
    const stub = vi.fn()
    vi.stubGlobal('process', { env: process.env, nextTick: process.nextTick, getBuiltinModule: stub })
    return stub
  },
  TextDecoder() {
    const stub = vi.fn()
    vi.stubGlobal('TextDecoder', stub)
    return stub
  },
}

test('the first call and the first child', async () => {
  // Node's own fetch loads at its first use.
  new Response('')
  const spy = SPIES[process.env.SPY]()
  await ask()
  const output = String(execSync('node agent.js'))
  const calls = spy.mock.calls.length
  vi.restoreAllMocks()
  vi.unstubAllGlobals()
  expect([output, calls]).toEqual([expect.stringMatching(/^answer/), 0])
})
