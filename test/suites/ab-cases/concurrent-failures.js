import { ab } from 'quickstarted/test'
import { expect as globalExpect } from 'vitest'
import { ask, numberedCases, sleep } from './client.js'

let running = 0
let release
const together = new Promise((resolve) => {
  release = resolve
})

const options = { sides: { a: 1 }, cases: numberedCases(24), concurrency: 16, timeout: 3000, minPassRate: 0 }

ab('a', options, async (_, { input: { id }, expect, signal }) => {
  expect(++running).toBeLessThanOrEqual(16)
  if (running === 16) release()
  await together
  await ask(`case ${id}`)
  if (id === 3) expect.soft(id).toBe(-1)
  if (id === 5) await globalExpect.soft(sleep(20)).resolves.toBe(-1)
  await sleep(50)
  if (id === 7) {
    await new Promise((resolve) => signal.addEventListener('abort', resolve))
    expect.soft('late').toBe('')
  }
  running--
})
