import { expect, test } from 'vitest'
import { compared, dataset } from '../support/experiment.js'

const GATE = { min_score: { tone: 0.8 } }

/** Scores the first ten cases, and loses four cases from `lostFrom` on. */
const sideOf = (lostFrom, tokens) => (n) =>
  n >= lostFrom && n < lostFrom + 4
    ? { classification: 'infra_error', missing: 'vendor', tokens }
    : { scores: n < 10 ? { tone: 0.9 } : undefined, tokens }

test('an outage in cases without a score takes nothing from that score', () => {
  const { best_bet, sides } = compared(dataset(100, { a: sideOf(20, 1000), b: sideOf(30, 500) }), GATE)
  expect([sides.a.failed_gates, sides.b.failed_gates]).toEqual([[], []])
  expect(best_bet.side).toBe('b')
})

test.for([
  ['have the score', sideOf(20, 1000), 0],
  ['no side ran', sideOf(20, 1000), 20],
  ['only a side without the score ran', () => ({}), 20],
])('it does in cases that %s', ([, a, lostFrom]) => {
  const { sides } = compared(dataset(100, { a, b: sideOf(lostFrom, 500) }), GATE)
  expect(sides.b.failed_gates).toEqual([expect.stringContaining('is inconclusive on the minScore of 0.8')])
})
