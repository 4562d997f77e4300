import { expect, test } from 'vitest'
import { trialOf } from '../../src/evidence/comparison/trials.js'
import { everySlot } from '../../src/stats/schedule.js'
import { whyAnswersAreShared } from '../../src/verdicts/answer-cache.js'
import { trial } from '../support/experiment.js'
import { seeded } from '../support/random.js'

const RUNS = 400

/** The share of experiments in which a cache is found. `makeApp` gives what says whether an execution makes no call. */
function shareFound(cases, sideCount, makeApp) {
  const random = seeded(cases + sideCount)
  const names = Array.from({ length: cases }, (_, n) => `case ${n}`)
  const sides = Array.from({ length: sideCount }, (_, n) => `side ${n}`)
  let found = 0
  for (let run = 0; run < RUNS; run++) {
    const isSilent = makeApp(random)
    const executions = [...everySlot(sides, names, 1)].map((slot) =>
      trial(slot.side, slot.case, isSilent(slot) ? { records: [] } : {}),
    )
    if (whyAnswersAreShared(executions.map(trialOf))) found++
  }
  return found / RUNS
}

const SIZES = [
  [10, 2],
  [30, 2],
  [30, 4],
  [100, 2],
  [100, 4],
]

test.for(SIZES)('with %i cases and %i sides, a router passes for a cache in at most 1%%', ([cases, sides]) => {
  const router = (random) => {
    const share = random()
    return ({ side }) => side === 'side 0' && random() < share
  }
  expect(shareFound(cases, sides, router)).toBeLessThanOrEqual(0.01)
})

test.for(SIZES)('with %i cases and %i sides, routers on every side pass for one in at most 1%%', ([cases, sides]) => {
  const routers = (random) => {
    const share = random()
    return () => random() < share
  }
  expect(shareFound(cases, sides, routers)).toBeLessThanOrEqual(0.01)
})

test.for(SIZES)(
  'with %i cases and %i sides, a cache that serves nine in ten of those that it could is found',
  ([cases, sides]) => {
    const cache = (random) => {
      const asked = new Set()
      return (slot) => {
        const isKnown = asked.has(slot.case)
        asked.add(slot.case)
        return isKnown && random() < 0.9
      }
    }
    expect(shareFound(cases, sides, cache)).toBeGreaterThan(cases < 30 ? 0.85 : 0.99)
  },
)
