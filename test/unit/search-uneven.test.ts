import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { comparableCosts } from '../../src/verdicts/bet/costs.js'
import { mean, normal, runSearch, sequence, stream, sum } from '../support/search.js'

const CASES = 150
const SIDES = ['dear', 'next', 'buy', 'weak', 'tiny']
const QUALITY = [0.8, 0.8, 0.8, 0.6, 0.5]
const USD = [0.02, 0.006, 0.004, 0.002, 0.001]
const BUY = SIDES.indexOf('buy')

/** Twenty seeded searches of a table whose cells `change` alters. */
function searches(change, settings = {}, options = {}) {
  return sequence(20, (seed) => {
    const random = stream(seed + 1)
    const table = SIDES.map((_, side) =>
      sequence(CASES, (at) => {
        const quality = Math.min(1, QUALITY[side] + 0.05 * normal(random))
        const cell = { usd: USD[side] * Math.exp(0.1 * normal(random)), scores: { quality } }
        return { ...cell, ...change(cell, side, at, random) }
      }),
    )
    const run = runSearch({ sides: SIDES, cases: CASES, ...settings }, (side, at) => table[side][at], options)
    return { ...run, share: run.spent / sum(table.flat().map(({ usd }) => usd)), bet: run.comparison().best_bet?.side }
  })
}
const betsOn = (side, runs) => runs.filter(({ bet }) => bet === side).length

describe('the mean cost of a side that stopped early', () => {
  const firstOf = (count, costAt) => new Map(sequence(count, (at) => [String(at), costAt(at)]))
  const withLong = (long) => (at) => (at === long ? 151 : 1)

  test.for([2, 80])('counts case %i, which is long for all sides, once', (long) => {
    const [deep, shallow] = comparableCosts([firstOf(CASES, withLong(long)), firstOf(20, withLong(long))])
    expect([deep, shallow]).toEqual([2, expect.closeTo(2, 9)])
  })

  test('is not lowered by a case that was long for another side alone', () => {
    expect(comparableCosts([firstOf(CASES, withLong(2)), firstOf(20, () => 1)])[1]).toBeCloseTo(1, 1)
  })

  test('is 0 if it is free, and unknown without a cost', () => {
    expect(comparableCosts([firstOf(30, () => 0), firstOf(20, () => 3), firstOf(9, () => 0), null])).toEqual([
      0,
      3,
      0,
      null,
    ])
  })
})

describe('a dear start', () => {
  test.for([false, true])('does not hide the cheapest good side, in rounds: %s', (inRounds) => {
    const longOnce = ({ usd }, side, at) => side === BUY && at === 2 && { usd: 40 * usd }
    const runs = searches(longOnce, {}, { inRounds, lanes: Number.POSITIVE_INFINITY })
    expect(betsOn('buy', runs)).toBeGreaterThanOrEqual(17)
  })

  test('does not make a side that keeps running away the bet, or run it to the end', () => {
    const runs = searches(({ usd }, side, at) => side === BUY && at % 10 === 2 && { usd: 40 * usd })
    expect(betsOn('buy', runs)).toBe(0)
    expect(Math.max(...runs.map(({ depths }) => depths.buy))).toBeLessThan(100)
  })

  test('does not end a side while max_usd has room for another like it', () => {
    const runs = searches(({ usd }, side, at) => side === BUY && at === 0 && { usd: 60 * usd }, { maxUsd: 1 })
    expect(Math.min(...runs.map(({ depths }) => depths.buy))).toBeGreaterThanOrEqual(5)
    expect(Math.max(...runs.map(({ spent }) => spent))).toBeLessThanOrEqual(1)
  })
})

describe('a score that one case in twelve gives', () => {
  const rarely =
    (levels) =>
    ({ scores }, side, at, random) =>
      at % 12 === 11 && { scores: { ...scores, rare: levels[side] + 0.03 * normal(random) } }

  test('does not make the search buy the whole table, and still keeps out a side that is poor at it', () => {
    const runs = searches(rarely([0.8, 0.8, 0.4, 0.8, 0.8]))
    expect(mean(runs.map(({ share }) => share))).toBeLessThan(0.5)
    expect(betsOn('next', runs) + betsOn('dear', runs)).toBe(20)
  })

  test('makes more certainty take twelve executions for each result', () => {
    const executionsAt = (every) => {
      const resultOf = (side, at) => ({
        usd: USD[side],
        scores: at % every === 0 ? { rare: 0.5 + Math.sin(at / every + side) / 10 } : {},
      })
      const design = { sides: ['a', 'b'], cases: 8 * every, rank_by: 'rare' }
      return runSearch(design, resultOf).comparison().more_certainty.executions
    }
    expect(executionsAt(12) / executionsAt(1)).toBeGreaterThan(8)
    expect(executionsAt(12) / executionsAt(1)).toBeLessThan(16)
  })
})

test('comparable costs are never negative, follow the rates, and are plain means where all sides ran all cases', () => {
  const row = fc.array(fc.nat(1e6), { minLength: 1, maxLength: 30 })
  const costsOf = (rows, factor = 1) =>
    comparableCosts(rows.map((costs) => new Map(costs.map((cost, at) => [String(at), factor * cost]))))
  const property = fc.property(fc.array(row, { minLength: 1, maxLength: 6 }), (rows) => {
    const [costs, doubled] = [costsOf(rows), costsOf(rows, 2)]
    const most = Math.max(...rows.map(({ length }) => length))
    for (const [at, own] of rows.entries()) {
      expect(costs[at]).toBeGreaterThanOrEqual(0)
      expect(doubled[at]).toBeCloseTo(2 * costs[at], 3)
      if (own.length === most) expect(costs[at]).toBeCloseTo(mean(own), 3)
    }
  })
  fc.assert(property, { seed: 1, numRuns: 300 })
})
