import { test, vi } from 'vitest'
import { ask } from './client.js'

vi.mock('node:fs')
vi.mock('node:path')

test('a', () => {
  vi.resetModules()
  return ask()
})
