import { describe, expect, test } from 'vitest'
import { mean, normal, runSearch, sequence, stream } from '../support/search.js'

const SIDES = ['dear', 'buy', 'weak', 'tiny', 'middling']
const RATES = [0.8, 0.8, 0.5, 0.3, 0.65]
const USD = [0.1, 0.004, 0.002, 0.0005, 0.02]
const DESIGN = { sides: SIDES, cases: 150, min_pass_rate: 0 }

/** The same for a cell whenever it is asked. */
function cell(side, at, repetition = 1) {
  const random = stream(1 + side + 10 * (at || 0) + 10_000 * repetition)
  return { usd: USD[side] * Math.exp(0.5 * normal(random)), scores: { quality: Number(random() < RATES[side]) } }
}
const changed = (change) => (side, at, repetition) => ({ ...cell(side, at, repetition), ...change(side, at) })
const slotsOf = ({ ran }) => ran.map(({ slot }) => slot)
const unevenly = (lanes) => {
  const random = stream(lanes)
  return { lanes, durationOf: () => Math.exp(normal(random)) }
}

const usual = runSearch(DESIGN, cell)

test('it finds the cheap side that is as good, for a part of the price, and the comparison names the same bet', () => {
  expect(usual.search.ended).toBe('settled')
  expect(usual.comparison().best_bet.side).toBe('buy')
  expect(usual.search.standing().best_bet.chance).toBeCloseTo(usual.comparison().best_bet.chance, 2)
  expect(usual.depths.dear).toBeLessThan(75)
})

test.for([undefined, 2])('with max_usd %s, the same results give the same choices at any concurrency', (maxUsd) => {
  const [alone, some, many] = [1, 7, 300].map((lanes) =>
    slotsOf(runSearch({ ...DESIGN, maxUsd }, cell, unevenly(lanes))),
  )
  expect(some).toEqual(alone)
  expect(many).toEqual(alone)
})

test('max_usd is not passed, judges included, and most of it is used', () => {
  for (const maxUsd of [1, 2, 3]) {
    const run = runSearch(
      { ...DESIGN, margin: 0, maxUsd },
      changed(() => ({ judgeUsd: 0.01 })),
      unevenly(16),
    )
    expect([run.search.ended, run.spent <= maxUsd, run.spent > maxUsd * 0.8]).toEqual(['max_usd', true, true])
  }
})

test('a small max_usd is seldom passed where cases differ much in length, and so cost all sides alike', () => {
  const spends = sequence(40, (seed) => {
    const random = stream(seed + 1)
    const lengths = sequence(150, () => Math.exp(0.8 * normal(random)))
    const byLength = changed((side, at) => ({ usd: USD[side] * lengths[at] }))
    return runSearch({ ...DESIGN, margin: 0, maxUsd: 3 }, byLength, unevenly(16)).spent
  })
  expect(spends.filter((spent) => spent > 3).length).toBeLessThanOrEqual(2)
})

test.for([
  { cases: 200, margin: 0, canProve: false },
  { cases: 71, margin: 0.05, canProve: false },
  { cases: 72, margin: 0.05, canProve: true },
])('it pays for a proof only if $cases cases can give one at a margin of $margin', ({ canProve, ...design }) => {
  const resultOf = (side, at) => ({ usd: 0.001, scores: { quality: 0.8 - side / 2 + Math.sin(at + side) / 10 } })
  const run = runSearch({ sides: ['best', 'poor'], ...design }, resultOf)
  expect(run.comparison().recommended).toBe(canProve ? 'best' : null)
  expect(run.depths.poor).toBeLessThan(50)
})

describe('where nothing fails, the bet shows the tie in success by its own cases', () => {
  const searched = (failsAt) => {
    const resultOf = (side, at) => ({
      usd: 0.001,
      scores: { quality: 0.8 - side / 2 + Math.sin(at + side) / 10 },
      classification: side === 0 && failsAt(at) ? 'failed' : 'passed',
    })
    return runSearch({ sides: ['best', 'poor'], cases: 300, min_pass_rate: 0.5 }, resultOf)
  }

  test('so its rival need not run on', () => {
    const run = searched(() => false)
    expect([run.comparison().recommended, run.depths.poor < 60, run.depths.best < 300]).toEqual(['best', true, true])
  })

  test('and shows none if it fails cases that its rival has not run', () => {
    expect(searched((at) => at > 70 && at % 4 === 0).comparison().recommended).toBeNull()
  })
})

test('with 16 lanes and one long call in 20, little time is lost to waiting', () => {
  const random = stream(1)
  const options = { lanes: 16, durationOf: () => (random() < 0.05 ? 10 : 1) }
  const { now, worked } = runSearch({ ...DESIGN, cases: 300, margin: 0 }, cell, options).time
  expect(now / (worked / 16)).toBeLessThan(1.25)
})

test('without prices, tokens lead to the same choices as dollars would', () => {
  const run = runSearch(
    DESIGN,
    changed((side, at) => ({ usd: null, tokens: cell(side, at).usd * 1e9 })),
  )
  expect(run.depths).toEqual(usual.depths)
  expect(run.search.standing().cost_unit).toBe('tokens')
})

const refused = { usd: 0, tokens: 0, classification: 'infra_error', missing: 'vendor', scores: undefined }

test.for([2, 5, 7])('the side to ship is still the bet after an outage in its first %i cases of 150', (lost) => {
  const ofBuy = (at) => (at < lost ? refused : { scores: { quality: Number(at % 8 > 0) } })
  const hit = changed((side, at) => (side === 1 ? ofBuy(at) : {}))
  const full = runSearch(DESIGN, hit)
  const inRounds = runSearch(DESIGN, hit, { inRounds: true, lanes: Number.POSITIVE_INFINITY })
  expect([full, inRounds].map((run) => run.comparison().best_bet.side)).toEqual(['buy', 'buy'])
})

test.for([0.05, 0.1])(
  'a judge that gives no score in %d of the cases leaves a good bet, for a part of the price',
  (share) => {
    const runs = sequence(6, (seed) => {
      const random = stream(seed + 1)
      return runSearch(
        DESIGN,
        changed(() => (random() < share ? { scores: {}, ungraded: ['quality'] } : {})),
      )
    })
    expect(
      runs.map((run) => run.comparison().best_bet?.side).filter((side) => side !== 'buy' && side !== 'dear'),
    ).toEqual([])
    expect(mean(runs.map(({ depths }) => depths.dear))).toBeLessThan(100)
  },
)

test('a vendor that loses a tenth of the calls leaves a bet under the default gate, for a part of the price', () => {
  const runs = sequence(6, (seed) => {
    const random = stream(seed + 1)
    const smooth = (side, at) => ({ scores: { quality: RATES[side] + Math.sin(at + side) / 10 } })
    return runSearch(
      { sides: SIDES, cases: 150 },
      changed((side, at) => (random() < 0.1 ? refused : smooth(side, at))),
    )
  })
  expect(runs.filter((run) => run.comparison().best_bet?.side === 'buy').length).toBeGreaterThanOrEqual(5)
  expect(mean(runs.map(({ depths }) => depths.dear))).toBeLessThan(100)
})

test.for([12, 18])('a losing side that lacks cases 1 and %i runs on, and does not fail the test', (second) => {
  const ofDear = (at) => (at === 1 || at === second ? refused : { scores: { quality: 0 } })
  const hit = changed((side, at) => (side === 0 ? ofDear(at) : {}))
  const { sides } = runSearch({ sides: SIDES, cases: 150 }, hit).comparison()
  expect([sides.dear.failed_gates, sides.dear.coverage.run < 148]).toEqual([[], true])
})

test('an outage that takes the first 10 cases of every side fails no gate', () => {
  const hit = changed((_, at) => (at < 10 ? refused : {}))
  const { sides } = runSearch(DESIGN, hit, { inRounds: true, lanes: Number.POSITIVE_INFINITY }).comparison()
  expect(Object.values(sides).flatMap(({ failed_gates }) => failed_gates)).toEqual([])
})

test('a side that lacks too much after 59 clean cases runs on, under the default gate too', () => {
  const ofDear = (at) => (at % 2 === 0 && at < 10 ? refused : { scores: { quality: 0 } })
  const hit = changed((side, at) => (side === 0 ? ofDear(at) : {}))
  const { sides } = runSearch({ sides: SIDES, cases: 150 }, hit).comparison()
  expect([sides.dear.failed_gates, sides.dear.coverage.run >= 95]).toEqual([[], true])
})

test.for([false, true])(
  'a ranking score that one case in twelve gives still leads to a bet, in rounds: %s',
  (inRounds) => {
    const rarely = changed((side, at) => ({ scores: at % 12 === 11 ? { rare: RATES[side] } : {} }))
    const run = runSearch({ ...DESIGN, rank_by: 'rare' }, rarely, { inRounds, lanes: Number.POSITIVE_INFINITY })
    expect(['buy', 'dear']).toContain(run.comparison().best_bet?.side)
  },
)

test('a small max_usd is shared among the sides, in rounds too', () => {
  const design = { sides: ['a', 'b', 'c'], cases: 40, maxUsd: 0.015 }
  const { depths } = runSearch(design, () => ({ usd: 0.001 }), { inRounds: true, lanes: Number.POSITIVE_INFINITY })
  expect(Math.min(...Object.values(depths))).toBeGreaterThanOrEqual(3)
})

test('a side that the vendor keeps refusing is not run to the end', () => {
  expect(
    runSearch(
      DESIGN,
      changed((side) => (side === 4 ? refused : {})),
    ).depths.middling,
  ).toBeLessThan(30)
})

test('a score where lower is better leads to the same choices as its opposite', () => {
  const flipped = (side, at) => ({ scores: { errors: 1 - cell(side, at).scores.quality }, lower_is_better: ['errors'] })
  expect(runSearch(DESIGN, changed(flipped)).depths).toEqual(usual.depths)
})

test('without cases it spends repetitions', () => {
  const run = runSearch({ ...DESIGN, cases: undefined, repeat: 150 }, (side, _, repetition) =>
    cell(side, repetition - 1),
  )
  expect([run.depths, run.comparison().best_bet.side]).toEqual([usual.depths, 'buy'])
})

test('in rounds it needs few of them', () => {
  const run = runSearch(DESIGN, cell, { inRounds: true, lanes: Number.POSITIVE_INFINITY })
  expect([run.comparison().best_bet.side, run.time.waits <= 8]).toEqual(['buy', true])
})

test('it ends, runs no execution twice and gives sound chances, whatever comes back', () => {
  for (let seed = 1; seed <= 40; seed++) {
    const random = stream(seed)
    const pick = (...options) => options[Math.floor(random() * options.length)]
    const design = {
      sides: sequence(pick(1, 2, 5), (at) => ['constructor', 'a', 'b', 'c', 'd'][at]),
      cases: pick(undefined, 1, 2, 30),
      repeat: pick(1, 3),
      margin: pick(0, 0.05, 1),
      maxUsd: pick(undefined, undefined, 0, 0.05),
      min_score: pick({}, { quality: 0.5 }),
    }
    const odd = pick(
      { classification: 'skipped' },
      { classification: 'infra_error' },
      { usd: null },
      { usd: 0 },
      { scores: {} },
    )
    const [share, quality] = [
      pick(0, 0.3, 1),
      pick(
        random,
        () => 0,
        () => 1,
      ),
    ]
    const run = runSearch(
      design,
      () => ({ usd: 0.001, scores: { quality: quality() }, ...(random() < share && odd) }),
      unevenly(4),
    )
    expect(new Set(slotsOf(run).map((slot) => JSON.stringify(slot))).size).toBe(run.ran.length)
    for (const { chance, cost, means } of Object.values(run.comparison()?.estimates ?? {})) {
      expect([chance, cost, ...means].filter((value) => value !== null && !(value >= 0 && value <= 1e4))).toEqual([])
    }
  }
})

describe('the winner runs on', () => {
  const lateFailure = (side, at) => ({
    usd: side === 0 ? 0.1 : 0.001,
    scores: { quality: side === 0 ? 0.9 : 0.2 },
    classification: side === 0 && at === 190 ? 'failed' : 'passed',
  })
  const depthOf = (sides, settings) =>
    runSearch({ sides: sequence(sides, (at) => `s${at}`), cases: 200, ...settings }, lateFailure).depths.s0

  test('until a stated gate is settled', () => {
    expect(depthOf(5, { min_pass_rate: 1 })).toBeGreaterThan(190)
  })

  test('for the default gate too, unless it is far dearer than most sides', () => {
    expect(depthOf(2, {})).toBeGreaterThan(190)
    expect(depthOf(5, {})).toBe(59)
  })
})

describe('a recorded search', () => {
  const trail = usual.search.trail()
  const otherRates = (more) => changed((side) => ({ usd: 1 / USD[side], replayed: true, ...more }))

  test.for(['replay', 'auto'])('runs the same executions in %s at other rates', (mode) => {
    const again = runSearch(DESIGN, otherRates({}), { recorded: { trail, mode } })
    expect([again.depths, again.search.ended]).toEqual([usual.depths, 'settled'])
  })

  test('is searched afresh in auto if the answers are new', () => {
    const reversed = (side, at) => ({ ...cell(side, at), scores: cell(SIDES.length - 1 - side, at).scores })
    const again = runSearch(DESIGN, reversed, { recorded: { trail, mode: 'auto' } })
    expect(['tiny', 'middling']).toContain(again.comparison().best_bet.side)
    expect(again.depths).not.toEqual(usual.depths)
  })
})
