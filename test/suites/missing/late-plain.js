// Plain tests beside the late calls of one that was cut short.
import 'quickstarted/test'
import { describe, expect, test } from 'vitest'
import { ask, askForEver, limits, sleep } from './client.js'

describe('a queue', () => {
  const jobs = []
  let hasBegun = false
  const work = async () => {
    for (;;) await (jobs.shift()?.() ?? sleep(5))
  }
  const askInQueue = () =>
    new Promise((resolve, reject) => {
      jobs.push(() => ask().then(resolve, reject))
      if (!hasBegun) work()
      hasBegun = true
    })

  test('starter', { timeout: 300 }, () => askInQueue().then(() => new Promise(() => {})))
  test('served', () => askInQueue())
  test('rejected', () => askInQueue().then(() => ask('hello', { how: '400' }).catch(() => {})))
  test('served under a limit', async ({ usage }) => {
    await askInQueue()
    expect(usage).toCostLessThan(1)
  })
})

describe('refused calls', () => {
  test('runaway', limits({ max_turns: 1 }), () => askForEver())
  test('without a model', () => sleep(400))
})
