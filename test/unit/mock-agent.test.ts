import { expect, test, vi } from 'vitest'
import { usesMockAgent } from '../../src/basics/undici-internals.js'

test('a MockAgent is found under the key of undici 8, unless the fetch has a dispatcher of its own', () => {
  expect(usesMockAgent(undefined)).toBe(false)
  vi.stubGlobal(Symbol.for('undici.globalDispatcher.2'), { isMockActive: true })
  expect([usesMockAgent(undefined), usesMockAgent({ dispatcher: {} })]).toEqual([true, false])
})
