import { describe, expect, test } from 'vitest'
import { Lanes } from '../../src/vitest/worker/ab/lanes.js'
import { seeded } from '../support/random.js'

const MINUTE = 60_000

/** Each takes a request at a time, and gives the milliseconds to wait if it is over the limit of 60 a minute. */
const LIMITERS = {
  'fixed windows': () => {
    const counts = new Map()
    return (now) => {
      const window = Math.floor(now / MINUTE)
      if (counts.get(window) === 60) return MINUTE - (now % MINUTE)
      counts.set(window, (counts.get(window) ?? 0) + 1)
    }
  },
  'a sliding window': () => {
    const times = []
    return (now) => {
      const wait = (times.at(-60) ?? -MINUTE) + MINUTE - now
      if (wait > 0) return wait
      times.push(now)
    }
  },
  'a sliding window that always asks for a second': () => {
    const limiter = LIMITERS['a sliding window']()
    return (now) => limiter(now) && 1000
  },
  'a bucket': () => {
    let emptyAt = -MINUTE
    return (now) => {
      const next = Math.max(emptyAt, now - MINUTE) + 1000
      if (next > now) return next - now
      emptyAt = next
    }
  },
}

/** Runs executions on a made-up clock. Their client retries as told, as the vendors' SDKs do. */
function simulate(limiter, { executions = 300, calls = 1, retries = 2, callMs = 500 } = {}) {
  const random = seeded(1)
  const lanes = new Lanes(16, 0)
  const events = []
  const result = { lost: 0, started: 0, ms: 0 }
  let now = 0
  const later = (ms, action) => events.push({ at: now + ms, action })
  const send = (callsLeft, retriesLeft) => {
    if (callsLeft === 0) return lanes.ended(undefined)
    const wait = limiter(now)
    if (wait === undefined) return later(callMs * (0.5 + random()), () => send(callsLeft - 1, retries))
    const retryAfter = Math.ceil(wait / 1000) * 1000
    later(30, () => lanes.rejected(now, retryAfter))
    if (retriesLeft > 0)
      return later(30 + retryAfter + random() * 20, () =>
        later(lanes.queueRetry(now), () => send(callsLeft, retriesLeft - 1)),
      )
    result.lost++
    later(31, () => lanes.ended('vendor'))
  }
  for (;;) {
    const wait = result.started < executions && !lanes.hopeless ? lanes.waitAt(now) : Number.POSITIVE_INFINITY
    events.sort((a, b) => a.at - b.at)
    if (events[0] && events[0].at <= now + wait) {
      now = events[0].at
      events.shift().action()
    } else if (Number.isFinite(wait)) {
      now += wait
      result.started++
      lanes.started(now)
      send(calls, retries)
    } else return { ...result, ms: now, hopeless: lanes.hopeless }
  }
}

describe.for(Object.keys(LIMITERS))('300 executions under 60 requests a minute in %s', (name) => {
  test.for([1, 2, 5])('of %i calls each lose at most 5%, and take at most 1.25 times the ideal', (calls) => {
    const { lost, started, ms } = simulate(LIMITERS[name](), { calls })
    expect([started, lost <= 15, ms <= 1.25 * 5 * calls * MINUTE]).toEqual([300, true, true])
  })

  test('whose client never retries lose at most 5%, or 8% if the vendor understates the wait', () => {
    expect(simulate(LIMITERS[name](), { retries: 0 }).lost).toBeLessThanOrEqual(name.includes('always') ? 24 : 15)
  })
})

test.for([3, 100])('one stray 429, at request %i, slows a long experiment by little', (stray) => {
  let requests = 0
  const options = { executions: 2000, callMs: 5000 }
  const { ms } = simulate(() => (++requests === stray ? 1000 : undefined), options)
  expect(ms / simulate(() => undefined, options).ms).toBeLessThan(1.15)
})

test.for([
  [0.1, 500],
  [0.45, 6000],
])('429s that come at random, for %d of the requests, leave under %i ms between starts', ([share, most]) => {
  const random = seeded(2)
  const { started, ms } = simulate(() => (random() < share ? 1000 : undefined))
  expect([started, ms / started < most]).toEqual([300, true])
})

test('a test that makes no call leaves its turn to the next', () => {
  const lanes = new Lanes(1, 0)
  const run = (at, lostTo) => {
    lanes.started(at)
    if (lostTo === 'vendor') lanes.rejected(at, 1000)
    lanes.ended(lostTo)
    return lanes.waitAt(at)
  }
  run(0, undefined)
  run(100, 'vendor')
  expect(run(2000, undefined)).toBeGreaterThan(1000)
  expect(run(5000, 'no_call')).toBe(0)
})

test('a vendor that lets nothing through is given up on', () => {
  const { started, hopeless } = simulate(() => 1000, { retries: 0 })
  expect([started < 40, hopeless]).toEqual([true, expect.stringContaining('nothing through')])
})

test('so is one that asks for an hour', () => {
  expect(simulate(() => 60 * MINUTE, { retries: 0 }).hopeless).toContain('60 minutes')
})

test('once the credit is used up, a 429 holds back no start and no retry, until something gets through', () => {
  const lanes = new Lanes(2, 0)
  for (let retry = 0; retry < 20; retry++) {
    lanes.rejected(0)
    lanes.queueRetry(0)
  }
  lanes.started(0)
  lanes.ended('account')
  expect(lanes.waitAt(1)).toBeGreaterThan(0)
  lanes.started(0)
  lanes.ended('credit')
  lanes.rejected(1)
  expect([lanes.waitAt(1), lanes.queueRetry(1)]).toEqual([0, 0])
  lanes.started(1)
  lanes.ended(undefined)
  lanes.rejected(2)
  expect([lanes.waitAt(2), lanes.queueRetry(2)]).toEqual([1000, 0])
})
