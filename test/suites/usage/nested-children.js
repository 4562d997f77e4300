import { expect, test } from 'vitest'
import { ask, sleep } from './client.js'

test('a', async ({ usage }) => {
  await ask()
  const [answer] = await Promise.all([
    usage.child('judge', async (judge) => {
      await ask()
      await judge.child('inner', async () => {
        await sleep(5)
        usage.record({ model: 'copilot', input: 1, output: 2, premium_requests: 0.33 })
      })
      expect(judge.totals().calls).toBe(2)
      return 42
    }),
    usage.child('sibling', () => ask()),
  ])
  expect(answer).toBe(42)
  expect(usage.child('idle', () => 'at once')).toBe('at once')
  expect(usage.totals().calls).toBe(4)
  expect(usage.agent).toBe('tester')

  const failing = usage.child('failing', async () => {
    await ask()
    throw new Error('no')
  })
  await expect(failing).rejects.toThrow('no')
})
