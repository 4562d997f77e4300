import { describe, expect, test } from 'vitest'
import { buildEvidence } from '../../src/evidence/build.js'
import { mergeRuns } from '../../src/evidence/merge.js'
import { toTerminal } from '../../src/views/document.js'
import { comparisonBlocks } from '../../src/views/experiment/blocks.js'
import { call, RATES, rawRun } from '../support/evidence.js'
import { abTest, built, compared, dataset, trial } from '../support/experiment.js'

/** Cases differ a lot, and sides only by `offset` and a little noise. */
const graded =
  (offset, tokens, more = {}) =>
  (n) => ({ tokens, scores: { quality: 0.3 + (n % 7) / 14 + offset + Math.sin(n * tokens) / 100 }, ...more })
const printed = (executions, settings?, most = 6) => toTerminal(comparisonBlocks(built(executions, settings), most))
const judge = (tokens) => ({ children: [{ name: 'judge', role: 'judge', records: [call(tokens)], children: [] }] })

describe('verdicts', () => {
  test('pairing finds a difference that is small beside the spread of the cases', () => {
    const { against_baseline } = compared(dataset(30, { a: graded(0, 1000), b: graded(0.03, 2000) }))
    expect(against_baseline.b).toMatchObject({ better: 'b', cheaper: 'a', pairs: { compared: 30, missing: 0 } })
    expect(against_baseline.b.score_differences.quality.mean).toBeCloseTo(0.03, 2)
  })

  test('repeating a few cases does not make them many', () => {
    const often = (classification) => () => Array(50).fill({ classification })
    const { against_baseline } = compared(dataset(3, { a: often('passed'), b: often('failed') }))
    expect(against_baseline.b).toMatchObject({ better: null, sample_too_small: true })
  })

  test('cases without a pair are left out and counted', () => {
    const down = (n) => (n < 4 ? { classification: 'infra_error' } : graded(0, 2000)(n))
    const executions = dataset(20, { a: graded(0, 1000), b: down })
    expect(compared(executions).against_baseline.b.pairs).toEqual({ compared: 16, missing: 4 })
    expect(printed(executions)).toContain('b against a, on 16 cases, leaving out 4 without a pair')
  })

  test('a difference that two sides would call significant can fall short among six', () => {
    const sides = {
      a: (n) => ({ classification: n < 8 ? 'failed' : 'passed' }),
      b: (n) => ({ classification: n === 9 ? 'failed' : 'passed' }),
    }
    const six = { ...sides, c: sides.a, d: sides.a, e: sides.a, f: sides.a }
    expect([sides, six].map((each) => compared(dataset(30, each)).against_baseline.b.better)).toEqual(['b', null])
    expect(printed(dataset(30, six))).toContain('p must be below 0.010')
  })

  test('several scores rank by success, unless rankBy names one', () => {
    const executions = dataset(10, { a: () => ({ scores: { x: 0, y: 1 } }), b: () => ({ scores: { x: 1, y: 0 } }) })
    const better = (rank_by) => compared(executions, { rank_by }).against_baseline.b.better
    expect([null, 'success', 'x', 'y'].map(better)).toEqual([null, null, 'b', 'a'])
  })

  test('a judge is in no side’s cost', () => {
    const { sides, against_baseline } = compared(
      dataset(10, { a: graded(0, 1000, judge(9000)), b: graded(0, 2000, judge(1)) }),
    )
    expect([against_baseline.b.cheaper, sides.a.mean_cost_usd, sides.a.judge.estimated_cost_usd]).toEqual([
      'a',
      0.001,
      0.09,
    ])
  })

  test('a runaway side has its success rate and its real cost', () => {
    const runaway = (n) => (n === 0 ? { tokens: 100 } : { tokens: 10_100, classification: 'budget_exhausted' })
    const { sides, against_baseline } = compared(dataset(10, { a: () => ({}), b: runaway }), { min_pass_rate: 0.8 })
    expect(sides.b).toMatchObject({ pass_rate: 1, success_rate: 0.1, mean_cost_usd: 0.0091 })
    expect([against_baseline.b.better, sides.b.failed_gates]).toEqual([
      'a',
      [expect.stringContaining('passed 1 of 10')],
    ])
  })

  test('names that objects have by inheritance are names like any other', () => {
    const scores = (value) => () => ({ scores: JSON.parse(`{ "__proto__": ${value} }`) })
    const executions = dataset(
      10,
      Object.fromEntries([
        ['constructor', scores(0.2)],
        ['__proto__', scores(0.9)],
      ]),
    )
    expect(printed(executions)).toContain('better: __proto__')
  })
})

describe('the recommendation', () => {
  const three = (more = {}) =>
    dataset(200, { best: graded(0.02, 3000), good: graded(0, 2000, more), poor: graded(-0.2, 1000) })

  test('is the cheapest side within the margin of the best', () => {
    expect([0.02, 0.05, 0.3].map((margin) => compared(three(), { margin }).recommended)).toEqual([
      'best',
      'good',
      'poor',
    ])
    expect(compared(three()).ranking).toEqual(['best', 'good', 'poor'])
  })

  test('passes over a side that fails a gate', () => {
    expect(compared(three(), { margin: 0.3, min_score: { quality: 0.4 } }).recommended).toBe('good')
  })

  test('passes over a side whose cost is not known in full, and names the model', () => {
    const executions = three({ record: { model: 'unlisted' }, ...judge(10) })
    expect(compared(executions)).toMatchObject({
      recommended: 'best',
      reason: expect.stringContaining('no price for unlisted'),
    })
    expect(printed(executions)).toMatch(/\n {2}good .* unknown +- /)
  })

  test('says how many more cases would settle it, and they do', () => {
    const ties = (cases) => compared(dataset(cases, { dear: () => ({ tokens: 2000 }), cheap: () => ({}) }))
    expect(ties(10)).toMatchObject({
      recommended: null,
      more_needed: 50,
      reason: expect.stringContaining('about 50 more cases'),
    })
    expect([ties(58).recommended, ties(59).recommended]).toEqual([null, 'cheap'])
  })

  test('names a score that few cases give, where that is what stands in the way', () => {
    const side = (tokens) => (n) => ({ tokens, scores: n === 0 ? { quality: 0.9 } : undefined })
    const executions = dataset(90, { dear: side(3000), cheap: side(100) })
    expect(compared(executions).reason).toContain('"quality" is scored in only 1 of 90 cases, so set rankBy to success')
    expect(compared(executions, { rank_by: 'success' }).recommended).toBe('cheap')
  })

  test('blames the search, and not the margin, if any rival that stands in the way was cut short', () => {
    const tied = (tokens) => () => ({ tokens })
    const failsOnce = (n) => ({ tokens: 2000, classification: n === 0 ? 'failed' : 'passed' })
    const executions = [...dataset(60, { dear: tied(3000), cheap: tied(100) }), ...dataset(20, { cut: failsOnce })]
    const cases = Array.from({ length: 60 }, (_, n) => `case ${n}`)
    const { reason } = compared(executions, { cases, ended: 'settled' })
    expect(reason).toContain('"cheap" is not ruled out, but the search ended before that was proved')
  })

  test('comes from recordings too, and says so', () => {
    const executions = three({ record: { origin: 'replay' } })
    expect(compared(executions)).toMatchObject({ recommended: 'good', from_recordings: true })
    expect(printed(executions)).toContain('200 cases, from recordings')
  })

  test.for([
    ['a mocked call', { record: { origin: 'mock' } }],
    [
      'a missing recording',
      { classification: 'failed', failure: { kind: 'replay_miss', name: 'replay', location: null } },
    ],
  ])('and every verdict are withheld after %s', ([, facts]) => {
    const { recommended, against_baseline } = compared([...three(), trial('best', 'case 0', facts)])
    expect([recommended, against_baseline.poor.better, against_baseline.poor.cheaper]).toEqual([null, null, null])
  })

  test.for([
    ['an uncertain call', trial('good', 'case 0', { record: { attribution: 'uncertain' } })],
    ['a doubt in the shared hooks', trial(null, undefined, { attribution_doubt: true })],
  ])('and all verdicts on cost are withheld after %s', ([, stray]) => {
    const { recommended, against_baseline } = compared([...three(), stray])
    expect(recommended).toBe(null)
    expect(against_baseline.poor).toMatchObject({ cheaper: null, cost_difference_usd: null, token_difference: null })
  })
})

describe('a recommendation needs', () => {
  const sides = (cheap, dear = () => ({})) => ({ dear: (n) => ({ tokens: 2000, ...dear(n) }), cheap })
  const scoring =
    (scores, more = {}) =>
    () => ({ scores, ...more })

  test('every score within the margin, unless rankBy names one', () => {
    const executions = dataset(100, sides(scoring({ x: 0.92, y: 0.31 }), scoring({ x: 0.92, y: 0.91 })))
    expect([null, 'x', 'y'].map((rank_by) => compared(executions, { rank_by }).recommended)).toEqual([
      'dear',
      'cheap',
      'dear',
    ])
    expect(compared(executions).sides.cheap.lead).toMatchObject({
      over: 'dear',
      figure: 'y',
      mean: expect.closeTo(-0.6),
    })
  })

  test('one side that is good in all of them, and says so if there is none', () => {
    const { recommended, reason } = compared(
      dataset(100, sides(scoring({ x: 0.9, y: 0.3 }), scoring({ x: 0.3, y: 0.9 }))),
    )
    expect([recommended, reason]).toEqual([null, expect.stringContaining('set rankBy')])
  })

  test('no advice to set rankBy where a gate is what stops the leader', () => {
    const leader = (n) => ({ scores: { x: 0.9 }, classification: n === 0 ? 'failed' : 'passed' })
    const { recommended, reason } = compared(dataset(100, sides(scoring({ x: 0.2 }), leader)), { min_pass_rate: 1 })
    expect([recommended, reason]).toEqual([null, expect.not.stringContaining('rankBy')])
  })

  test('success within the margin too, and warns of it where rankBy names a score', () => {
    const flaky = (n) => ({ scores: { quality: 0.9 }, classification: n % 4 ? 'passed' : 'failed' })
    const executions = dataset(100, sides(flaky, scoring({ quality: 0.9 })))
    expect(compared(executions).recommended).toBe('dear')
    expect(compared(executions, { rank_by: 'quality' })).toMatchObject({
      recommended: 'cheap',
      reason: expect.stringContaining('"dear" passes more often'),
    })
  })

  test('enough cases to have met a rare disaster, however fine the scale', () => {
    const { recommended, sides: summaries } = compared(dataset(10, sides(graded(0, 1000), graded(0, 2000))), {
      rank_by: 'quality',
    })
    expect([recommended, summaries.cheap.lead.interval.low < -0.25]).toEqual([null, true])
  })

  test.for([2, 5])('more than %i cases, however clear the gap', (cases) => {
    const executions = dataset(cases, sides(scoring({ quality: 1 }), scoring({ quality: 0 })))
    const { recommended, against_baseline } = compared(executions, { rank_by: 'quality' })
    expect([recommended, against_baseline.cheap.sample_too_small]).toEqual([null, true])
  })

  test.for([
    [3, 72],
    [9, 100],
  ])('more ties the more sides there are: for %i, %i', ([count, cases]) => {
    const tying = Object.fromEntries(
      Array.from({ length: count }, (_, at) => [`side ${at}`, () => ({ tokens: 1000 + at })]),
    )
    expect([cases - 1, cases].map((size) => compared(dataset(size, tying)).recommended)).toEqual([null, 'side 0'])
  })

  test('as many repetitions without cases', () => {
    const repeated = (times) =>
      Array.from({ length: times }, (_, at) =>
        [2000, 1000].map((tokens) => trial(`at ${tokens}`, undefined, { tokens, repetition: at + 1 })),
      ).flat()
    expect([58, 59].map((times) => compared(repeated(times)).recommended)).toEqual([null, 'at 1000'])
  })

  test('scores that the test gave properly', () => {
    const failure = { kind: 'score', name: 'TypeError', location: null }
    const bad = (n) => (n === 0 ? { classification: 'infra_error', missing: 'judge', failure } : {})
    expect(compared(dataset(100, sides(bad)))).toMatchObject({ recommended: null, best_bet: null })
  })
})

describe('a score where lower is better', () => {
  const inventing = (share, tokens) => () => ({ tokens, scores: { invented: share }, lower_is_better: ['invented'] })
  const executions = dataset(100, { careless: inventing(0.52, 1000), careful: inventing(0.07, 2000) })

  test('ranks, wins and is recommended when it is low, and its difference keeps its sign', () => {
    const { ranking, recommended, against_baseline } = compared(executions)
    expect([ranking[0], recommended, against_baseline.careful.better]).toEqual(['careful', 'careful', 'careful'])
    expect(against_baseline.careful.score_differences.invented.mean).toBeCloseTo(-0.45)
  })

  test('is held to maxScore', () => {
    const { sides } = compared(executions, { max_score: { invented: 0.07 } })
    expect([sides.careful.failed_gates, sides.careless.failed_gates]).toEqual([
      [],
      ['has a mean "invented" of 0.52, above the maxScore of 0.07'],
    ])
  })

  test('is 1 for an execution that fails before it is scored', () => {
    const failing = (n) => (n < 5 ? { classification: 'failed' } : inventing(0, 1000)())
    expect(compared(dataset(10, { a: failing })).sides.a.scores.invented.mean).toBe(0.5)
  })
})

describe('missing results', () => {
  const LOST = { classification: 'infra_error', missing: 'vendor' }
  const lacking =
    (count, facts, lost = LOST) =>
    (n) =>
      n < count ? lost : facts

  test('leave a side that lost its hard cases without a verdict', () => {
    const dear = (n) => ({ tokens: 2000, classification: n < 20 ? 'failed' : 'passed' })
    const { recommended, best_bet, reason, against_baseline, sides } = compared(
      dataset(100, { dear, cheap: lacking(45, {}) }),
    )
    expect([recommended, reason]).toEqual([
      null,
      expect.stringContaining('inconclusive, since "cheap" lacks the results of 45 of 100 cases'),
    ])
    expect(against_baseline.cheap).toMatchObject({
      better: null,
      cheaper: null,
      withheld: expect.stringContaining('45 of 100'),
    })
    expect([best_bet?.side === 'cheap', sides.cheap.coverage]).toEqual([false, { planned: 100, run: 55 }])
  })

  test.for([
    ['might be as good, and costs less', { tokens: 100 }, 45, null],
    ['has no result at all', {}, 100, null],
    ['costs more', { tokens: 9000 }, 45, 'whole'],
    ['is behind whatever they are', { tokens: 100, scores: { q: 0.5 } }, 45, 'whole'],
  ])('decide whether the other side is recommended, beside one that %s', ([, facts, count, expected]) => {
    const perfect = { tokens: 2000, scores: { q: 1 } }
    const executions = dataset(100, { whole: () => perfect, other: lacking(count, { ...perfect, ...facts }) })
    for (const min_pass_rate of [0, 1]) {
      const { recommended, best_bet, reason } = compared(executions, { min_pass_rate })
      expect([recommended, best_bet.side]).toEqual([expected, 'whole'])
      expect(reason.includes(`inconclusive, since "other" lacks the results of ${count} of 100`)).toBe(!expected)
    }
  })

  test('are named as the reason where a side has nothing else', () => {
    const { reason } = compared(dataset(10, { whole: () => ({}), down: () => LOST }))
    expect(reason).toContain('inconclusive, since "down" lacks the results of 10 of 10 cases (missing: 10 vendor)')
  })

  test('leave a verdict standing that holds with them at their worst', () => {
    const executions = dataset(100, { poor: () => ({ scores: { q: 0.2 } }), good: lacking(20, { scores: { q: 0.9 } }) })
    const { recommended, against_baseline } = compared(executions, { rank_by: 'q' })
    expect([recommended, against_baseline.good.better]).toEqual(['good', 'good'])
  })

  test.for([
    ['a vendor', LOST],
    ['a score of null', { ungraded: ['q'] }],
    ['a pass without the score', {}],
  ])('through %s make a gate inconclusive, unless it holds or fails whatever they are', ([, lost]) => {
    const executions = dataset(40, {
      whole: () => ({ scores: { q: 1 } }),
      a: lacking(12, { scores: { q: 0.9 } }, lost),
    })
    const gates = (q) => compared(executions, { min_score: { q } }).sides.a.failed_gates
    expect([0.6, 0.85, 0.92, 0.95].map(gates)).toEqual([
      [],
      [expect.stringContaining('is inconclusive on the minScore of 0.85: it lacks the results of 12 of 40 cases')],
      [expect.stringContaining('is inconclusive')],
      [expect.stringContaining('of 0.9, below the minScore')],
    ])
  })

  test.for([
    [10, 1],
    [100, 5],
  ])('are forgiven in %i cases up to %i', ([cases, most]) => {
    const gates = (count) =>
      compared(dataset(cases, { a: lacking(count, {}) }), { min_pass_rate: 1 }).sides.a.failed_gates
    expect([gates(most), gates(most + 1)]).toEqual([[], [expect.stringContaining('inconclusive')]])
  })

  test('count where a case lacks only some of its repetitions', () => {
    const thrice = () => [{ repetition: 1 }, { repetition: 2, ...LOST }, { repetition: 3 }]
    const { failed_gates } = compared(dataset(30, { a: thrice }), { min_pass_rate: 0.9 }).sides.a
    expect(failed_gates).toEqual([expect.stringContaining('inconclusive')])
  })

  test('are not missing once a retry has graded them', () => {
    const retried = () => [{ attempt: 1, ...LOST }, { attempt: 2 }]
    expect(compared(dataset(30, { a: retried }), { min_pass_rate: 1 }).sides.a.failed_gates).toEqual([])
  })

  test('do not include what the test skipped', () => {
    const executions = dataset(40, { a: lacking(12, {}, { classification: 'skipped' }) })
    expect(compared(executions, { min_pass_rate: 1 }).sides.a).toMatchObject({
      failed_gates: [],
      coverage: { planned: 40, run: 28 },
    })
  })
})

describe('an experiment that ran 80 of 200 cases', () => {
  const cases = Array.from({ length: 200 }, (_, n) => `case ${n}`)
  const executions = dataset(80, { poor: () => ({ scores: { q: 0.2 } }), good: () => ({ scores: { q: 0.9 } }) })
  const searched = { cases, repeat: 1, rank_by: 'q', stop_early: {}, ended: 'settled' }

  test.for([
    ['was interrupted', { cases, repeat: 1, ended: 'interrupted' }],
    ['was interrupted, and saved by an earlier release', { planned: 400 }],
    ['was interrupted in a search', { ...searched, ended: 'interrupted' }],
  ])('and %s has no verdict', ([, settings]) => {
    const comparison = compared(executions, settings)
    expect(comparison).toMatchObject({
      recommended: null,
      best_bet: null,
      saved: null,
      coverage: { planned: 200, run: 80 },
    })
    expect(comparison.against_baseline.good.better).toBe(null)
    expect(comparison.sides.good.failed_gates).toEqual([
      expect.stringContaining('120 of 200 cases (missing: 120 not run)'),
    ])
  })

  test('and then ended by choice has its verdicts, at a stricter level', () => {
    const { recommended, against_baseline, saved } = compared(executions, searched)
    expect([recommended, against_baseline.good.better, saved]).toEqual([
      'good',
      'good',
      { executions: 240, cost_usd: 0.24 },
    ])
    expect(against_baseline.good.significance).toBeLessThan(0.001)
  })

  test('fails no side that it never reached, and recommends none', () => {
    const test = { ...abTest(executions, { ...searched, ended: 'max_usd' }), sides: ['poor', 'good', 'unreached'] }
    const { recommended, sides, reason } = buildEvidence(rawRun([test]), RATES).tests[0].comparison
    expect([recommended, sides.unreached.failed_gates]).toEqual([null, []])
    expect(reason).toContain('"unreached" was not run')
  })

  test('counts what a side lacks among the cases that it ran', () => {
    const lossy = dataset(8, { lossy: (n) => (n < 2 ? { classification: 'infra_error' } : {}) })
    expect(compared(lossy, { ...searched, min_pass_rate: 0.9, rank_by: null }).sides.lossy.failed_gates).toEqual([
      expect.stringContaining('lacks the results of 2 of the 8 cases that it ran'),
    ])
  })

  test('recommends no side whose gate the other cases could still fail', () => {
    const recommended = (min_pass_rate) => compared(executions, { ...searched, min_pass_rate }).recommended
    expect([0.8, 0.99, 1].map(recommended)).toEqual(['good', null, null])
    expect(compared(executions, { ...searched, min_pass_rate: 1 }).reason.match(/"\w+" ran 80 of 200/g)).toEqual([
      '"good" ran 80 of 200',
    ])
  })
})

describe('the same evidence counts once', () => {
  const results = { a: () => ({ classification: 'failed' }), b: () => ({}) }

  test('where cases have equal inputs', () => {
    const copied = dataset(30, results).map((each, at) => ({ ...each, input_digest: `question ${at % 3}` }))
    const { against_baseline, coverage } = compared(copied)
    expect(against_baseline.b).toMatchObject({ better: null, sample_too_small: true, pairs: { compared: 3 } })
    expect(coverage).toEqual({ planned: 3, run: 3 })
    const settings = { cases: [...new Set(copied.map((each) => each.case))] }
    expect(printed(copied, settings)).toContain('cases with equal inputs are repetitions of one, so 30 count as 3')
    expect(printed(dataset(30, results), settings)).not.toContain('equal inputs')
  })

  test('where a retry replays its answers, but not where it asks again', () => {
    const attempts = (origin, count) =>
      Array.from({ length: count * 5 }, (_, at) => {
        const slot = { repetition: (at % 5) + 1, attempt: Math.floor(at / 5) + 1, record: { origin } }
        return [
          trial('a', undefined, { ...slot, classification: at % 5 < 3 ? 'failed' : 'passed' }),
          trial('b', undefined, slot),
        ]
      }).flat()
    const figures = (...how) => {
      const { against_baseline, sides } = compared(attempts(...how))
      return [against_baseline.b.p_value, sides.b.passed, sides.b.cost_per_pass_usd]
    }
    expect(figures('replay', 3)).toEqual(figures('replay', 1))
    expect(figures('live', 3)[1]).toBe(15)
  })
})

describe('latency', () => {
  const timed = (n) => ({ latency_ms: (n + 1) * 100, record: { first_token_ms: n + 1 }, ...judge(1) })

  test('has its percentiles', () => {
    expect(compared(dataset(40, { a: timed })).sides.a).toMatchObject({
      latency_ms: { p50: 2000, p95: 3800 },
      first_token_ms: { p50: 20, p95: 38 },
    })
  })

  test('is held to maxLatency, which what was not timed does not pass', () => {
    const gates = (max_latency, factsOf = timed) =>
      compared(dataset(40, { a: factsOf }), { max_latency }).sides.a.failed_gates
    expect(gates({ p95: 3800, first_token_p95: 38 })).toEqual([])
    expect(gates({ p95: 3799, first_token_p95: 37 })).toEqual([
      'has a p95 of 3,800 ms, above the maxLatency.p95 of 3,799 ms',
      'has a firstTokenP95 of 38 ms, above the maxLatency.firstTokenP95 of 37 ms',
    ])
    expect(gates({ first_token_p95: 99 }, () => ({}))).toEqual([expect.stringContaining('only a streamed answer')])
  })

  test.for([
    { classification: 'failed', failure: { kind: 'timeout', name: 'Error', location: null } },
    { classification: 'budget_exhausted', failure: { kind: 'budget', name: 'max_seconds', location: null } },
  ])('is not known of an execution that ran out of time within the limit: $failure.kind', (ending) => {
    const executions = dataset(40, { a: (n) => (n < 10 ? { ...ending, latency_ms: 5000 } : { latency_ms: 100 }) })
    const gates = (p95) => compared(executions, { max_latency: { p95 } }).sides.a.failed_gates
    expect(gates(8000)).toEqual([
      'is inconclusive on the maxLatency.p95 of 8,000 ms: it lacks the results of 10 of 40 cases, since a timeout or max_seconds below that ended them',
    ])
    expect(gates(4000)).toEqual(['has a p95 of 5,000 ms, above the maxLatency.p95 of 4,000 ms'])
  })
})

test('a failure before grading scores 0, unless the case passes without that score', () => {
  const executions = [
    trial('a', 'graded', { scores: { quality: 0.8 } }),
    trial('a', 'graded', { classification: 'failed' }),
    trial('a', 'always fails', { classification: 'budget_exhausted' }),
    trial('a', 'never graded'),
    trial('a', 'never graded', { classification: 'failed' }),
  ]
  expect(compared(executions).sides.a.scores.quality.mean).toBe((0.4 + 0) / 2)
})

describe('gates', () => {
  const gates = (factsOf, settings = {}) => compared(dataset(10, { a: factsOf }), settings).sides.a.failed_gates

  test('a side that lost over half of its executions to outages is inconclusive', () => {
    const losing = (lost) => (n) => ({ classification: n < lost ? 'infra_error' : 'passed' })
    expect([gates(losing(5)), gates(losing(6))]).toEqual([[], [expect.stringContaining('inconclusive')]])
  })

  test('a mean that equals its minScore passes', () => {
    expect(gates(() => ({ scores: { quality: 0.7 } }), { min_score: { quality: 0.7 } })).toEqual([])
  })

  test.for([{ min_score: { qualty: 0 } }, { rank_by: 'qualty' }])('a score that nothing gives fails %j', (settings) => {
    expect(gates(() => ({ scores: { quality: 1 } }), settings)).toEqual([expect.stringContaining('no score "qualty"')])
  })
})

test('a side gains no rank by losing the hard cases', () => {
  const quality = (n, offset = 0) => ({ scores: { quality: (n < 8 ? 0.3 : 0.9) + offset } })
  const b = (n) => (n < 8 ? { classification: 'infra_error' } : quality(n, -0.1))
  expect(compared(dataset(20, { b, a: (n) => quality(n) })).ranking).toEqual(['a', 'b'])
})

describe('merging', () => {
  const all = dataset(30, { a: graded(0, 1000), b: graded(0.03, 2000) })
  const part = (id, odd, settings = {}) =>
    rawRun(
      [
        abTest(
          all.filter((_, at) => at % 2 === odd),
          settings,
        ),
      ],
      { id },
    )

  test('runs of different cases give the comparison of one whole run', () => {
    const { comparison } = buildEvidence(mergeRuns([part('x', 0), part('y', 1)], 'z'), RATES).tests[0]
    const rounded = (value) =>
      JSON.parse(JSON.stringify(value, (_, each) => (typeof each === 'number' ? each.toPrecision(8) : each)))
    expect(rounded(comparison)).toEqual(rounded(compared(all)))
  })

  test('the experiment counts as one test', () => {
    expect(mergeRuns([part('x', 0), part('y', 1)], 'z').run.tests_run).toBe(1)
  })

  test.for([{ margin: 0.2 }, { max_score: { x: 1 } }, { max_latency: { p95: 1 } }])(
    'runs that differ in %j are refused',
    (rule) => {
      expect(() => mergeRuns([part('x', 0), part('y', 1, rule)], 'z')).toThrow('differ in their gates')
    },
  )

  test('one experiment from two commits is refused, and other tests are merged with a warning', () => {
    const at = (commit, run) => ({ ...run, run: { ...run.run, commit } })
    const [first, second] = [at('a'.repeat(40), part('x', 0)), at('b'.repeat(40), part('y', 1))]
    expect(() => mergeRuns([first, second], 'z')).toThrow('commits aaaaaaa and bbbbbbb')
    expect(mergeRuns([first, at('a'.repeat(40), second)], 'z').warnings).toEqual([])
    expect(mergeRuns([first, { ...second, tests: [] }], 'z').warnings).toMatchObject([{ code: 'mixed_runs' }])
  })

  test('a job that was interrupted leaves its cases missing', () => {
    const cases = (odd, count) => Array.from({ length: count }, (_, n) => `case ${2 * n + odd}`)
    const jobs = [
      part('x', 0, { cases: cases(0, 15), repeat: 1, ended: 'all_run' }),
      part('y', 1, { cases: cases(1, 25), repeat: 1, ended: 'interrupted' }),
    ]
    const { coverage, against_baseline } = buildEvidence(mergeRuns(jobs, 'z'), RATES).tests[0].comparison
    expect([coverage, against_baseline.b.better]).toEqual([{ planned: 40, run: 30 }, null])
  })

  test('what failed beside the tests is added up', () => {
    const facts = (id) => ({
      id,
      tests_skipped: 2,
      unhandled_errors: 1,
      failed_hooks: [id],
      failed_without_calls: ['t'],
    })
    expect(mergeRuns([rawRun([], facts('x')), rawRun([], facts('y'))], 'z').run).toMatchObject({
      tests_skipped: 4,
      unhandled_errors: 2,
      failed_hooks: ['x', 'y'],
      failed_without_calls: ['t'],
    })
  })
})

describe('executions without a call', () => {
  /** Each case starts with another side, as in an `ab`. */
  const rotated = (isSilent) =>
    Array.from({ length: 80 }, (_, n) =>
      (n % 2 ? ['dear', 'cheap'] : ['cheap', 'dear']).map((side, place) =>
        trial(side, `case ${n}`, {
          tokens: side === 'dear' ? 9000 : 1000,
          ...(isSilent(side, n, place) && { records: [] }),
        }),
      ),
    ).flat()

  test('withhold the choice if they only follow another that asked, as with a cache of answers', () => {
    const { recommended, best_bet, reason } = compared(rotated((_side, _n, place) => place > 0))
    expect([recommended, best_bet]).toEqual([null, null])
    expect(reason).toContain('made no call in 40 executions, and only after another had asked')
  })

  test('count if the side answers some cases by itself, wherever it stands', () => {
    expect(compared(rotated((side, n) => side === 'cheap' && n % 3 === 0)).recommended).toBe('cheap')
  })
})

test('a budget that something else used up is missing, and not said to count as a failure', () => {
  const exhausted = { classification: 'budget_exhausted', exhausted_budget: 'max_turns' }
  const endings = [exhausted, { ...exhausted, missing: 'vendor' }, {}, {}]
  const { sides } = compared(dataset(4, { a: () => ({}), b: (n) => endings[n] }))
  expect(sides.b).toMatchObject({ excluded: 2, excluded_by: { budget_exhausted: 1, missing: 1 }, success_rate: 2 / 3 })
})
