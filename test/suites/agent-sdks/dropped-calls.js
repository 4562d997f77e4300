import { setTimeout as sleep } from 'node:timers/promises'
import { test } from 'vitest'
import { limits } from './client.js'
import { claude, copilot } from './sdks.js'

const { SDK, VENDOR } = process.env

async function untilHung(prompt) {
  while (!(await fetch(`${VENDOR}/hung/${prompt}`)).ok) await sleep(50)
}

test.runIf(SDK === 'claude')('overshot', limits({ max_turns: 1 }), async ({ usage }) => {
  for await (const _ of usage.track(claude('STALL'))) await untilHung('STALL')
})

test('interrupted', async ({ usage }) => {
  if (SDK === 'claude') {
    const query = usage.track(claude('HANG'))
    for await (const { type, subtype } of query) {
      if (subtype === 'init') await untilHung('HANG').then(() => query.interrupt())
      if (type === 'result') break
    }
  } else {
    const session = usage.track(await copilot())
    await Promise.all([session.sendAndWait({ prompt: 'HANG' }), untilHung('HANG').then(() => session.abort())])
    await session.sendAndWait({ prompt: 'RESUME' })
  }
})
