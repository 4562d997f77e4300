import { ab } from 'quickstarted/test'
import { expect, test } from 'vitest'
import { ask, numberedCases } from './client.js'

const flakes = (task) => Boolean(process.env.FLAKY) && !task.result.retryCount

ab('sides', { sides: { a: 1, b: 2 }, cases: numberedCases(30) }, async (side, { input, task }) => {
  await ask(`case ${input.id}`)
  expect(flakes(task) && side === 2 && input.id === 0).toBe(false)
})

test('outage', async ({ task }) => {
  await ask('first')
  await ask('second', { how: flakes(task) ? '503' : undefined })
})
