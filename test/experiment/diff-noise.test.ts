import { describe, expect, test } from 'vitest'
import { diffRuns } from '../../src/analysis/diff.js'
import { buildEvidence } from '../../src/evidence/build.js'
import { growthOf, UsageNoise } from '../../src/verdicts/usage-noise.js'
import { call, execution, RATES, rawRun, rawTest } from '../support/evidence.js'
import { FULL_SIZE, fivePercent, shareOf } from '../support/simulation.js'

const RUNS = FULL_SIZE ? 300 : 30
const OPTIONS = { prices: null, thresholds: { tokens: 10, cost: 10 }, maxSuiteUsd: null }

const normal = (random) => Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random())

const SCORES = {
  smooth: (random, mean) => Math.min(1, Math.max(0, mean + 0.1 * normal(random))),
  rubric: (random, mean) => Math.floor(4 * mean + random()) / 4,
  'all or nothing': (random, mean) => Number(random() < mean),
}

/** Factors on a case's tokens. */
const USAGE = {
  steady: () => 1,
  'nearly steady': (random) => Math.exp(0.02 * normal(random)),
  'varying widely': (random) => Math.exp(0.6 * normal(random)),
  'varying by a third': (random) => Math.exp(0.3 * normal(random)),
  'one turn or three': (random) => (random() < 0.5 ? 1 : 3) * (1 + 0.02 * random()),
  'a rare runaway': (random) => (random() < 0.05 ? 20 : 1) * (1 + 0.1 * random()),
}

/** A live run of `tests` tests with two sides each. `loss`, `growth` and `added` tokens befall the first `changed` of them. */
function run(random, { tests, cases, repeat, scores, usage }, { changed = 0, loss = 0, growth = 1, added = 0 } = {}) {
  const trial = (at, side, n, repetition) => {
    const usual = 1000 * (1 + (n % 5))
    const size = (at < changed ? growth * usual + added : usual) * USAGE[usage](random)
    const score = () => SCORES[scores](random, 0.85 - (n % 5) / 20 - (at < changed ? loss : 0))
    return execution([call(Math.round(size), Math.round(size / 10))], {
      side,
      repetition,
      case: cases > 0 ? `case ${n}` : undefined,
      classification: random() < 0.95 ? 'passed' : 'failed',
      scores: { x: score(), y: score(), z: score() },
    })
  }
  const each = (count, make) => Array.from({ length: count }, (_, at) => make(at)).flat()
  const sides = ['a', 'b']
  const trialsOf = (at) =>
    sides.flatMap((side) => each(cases || 1, (n) => each(repeat, (r) => trial(at, side, n, r + 1))))
  const evidence = buildEvidence(rawRun(each(tests, (at) => rawTest(`test ${at}`, trialsOf(at)))), RATES)
  return { ...evidence, tests: evidence.tests.map((built) => ({ ...built, sides })) }
}

function shareFailed(suite, change?) {
  return shareOf({ ...suite, ...change }, RUNS, (random) => {
    const { regressed, inconclusive } = diffRuns(run(random, suite), run(random, suite, change), OPTIONS)
    return regressed || inconclusive
  })
}

const SUITE = { tests: 10, cases: 20, repeat: 1, scores: 'smooth', usage: 'varying by a third' }

test.for([
  SUITE,
  { ...SUITE, tests: 1 },
  { ...SUITE, cases: 3, scores: 'rubric', usage: 'one turn or three' },
  { ...SUITE, cases: 5, repeat: 2, scores: 'all or nothing', usage: 'a rare runaway' },
  { ...SUITE, cases: 8, scores: 'all or nothing', usage: 'a rare runaway' },
  { ...SUITE, cases: 0, repeat: 2, usage: 'one turn or three' },
  { ...SUITE, cases: 0, repeat: 5, scores: 'rubric', usage: 'a rare runaway' },
  { ...SUITE, tests: 3, cases: 0, scores: 'all or nothing', usage: 'steady' },
])('the same commit twice fails the gate in at most 5%: %j', (suite) => {
  expect(shareFailed(suite)).toBeLessThan(fivePercent(RUNS))
})

test('a noisy test of two cases beside steady ones passes for growth in at most 5%', () => {
  const runs = 2000
  const amounts = (random, cases, usage) =>
    new Map(Array.from({ length: cases }, (_, n) => [`case ${n}`, [1000 * USAGE[usage](random)]]))
  const growth = (...terms) => growthOf(amounts(...terms), amounts(...terms))
  const share = shareOf({ noisy: 1, steady: 5 }, runs, (random) => {
    const noisy = growth(random, 2, 'varying widely')
    const noise = new UsageNoise([noisy, ...Array.from({ length: 5 }, () => growth(random, 20, 'nearly steady'))])
    return noise.isBeyond(noisy) || noise.isBeyondOverall()
  })
  expect(share).toBeLessThan(fivePercent(runs))
})

test.for([3, 5])('the gate finds 1,000 more tokens in each of %i cases of 1,000 tokens and up', (cases) => {
  const suite = { ...SUITE, cases, usage: 'nearly steady' }
  expect(shareFailed(suite, { changed: 1, added: 1000 })).toBeGreaterThan(0.8)
})

describe('among 10 noisy experiments, the gate still finds', () => {
  test.for([
    ['a loss of 0.15 in one', { changed: 1, loss: 0.15 }],
    ['a loss of 0.03 in all', { changed: 10, loss: 0.03 }],
    ['a growth of 60% in one', { changed: 1, growth: 1.6 }],
    ['a growth of 20% in all', { changed: 10, growth: 1.2 }],
  ])('%s', ([, change]) => {
    expect(shareFailed(SUITE, change)).toBeGreaterThan(0.8)
  })
})
