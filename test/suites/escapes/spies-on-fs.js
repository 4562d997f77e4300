import fs from 'node:fs'
import { expect, test, vi } from 'vitest'
import { ask } from './client.js'

test.for(['readFileSync', 'writeFileSync', 'existsSync', 'writeSync', 'mkdirSync'])('%s', async (name) => {
  const spy = vi.spyOn(fs, name).mockReturnValue('fixture')
  await ask(name)
  const { calls } = spy.mock
  spy.mockRestore()
  expect(calls).toEqual([])
})
