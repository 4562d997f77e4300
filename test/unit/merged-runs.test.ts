import { describe, expect, test } from 'vitest'
import { diffRuns } from '../../src/analysis/diff.js'
import { buildEvidence } from '../../src/evidence/build.js'
import { mergePricing, mergeRuns } from '../../src/evidence/merge.js'
import { call, execution, RATES, rawRun, rawTest } from '../support/evidence.js'
import { abTest, trial } from '../support/experiment.js'

const merged = (runs, id = 'merged') => buildEvidence(mergeRuns(runs, id), RATES)

describe('the ceiling', () => {
  const SELECTION = { filtered: true, filtered_by: ['selection'] }
  const shard = (index, count) => ({ filtered: true, filtered_by: ['shard'], shard: { index, count } })
  const job = (name, run) => rawRun([rawTest(name, [execution([call(10)])])], { id: name, ...run })
  const whole = merged([job('a'), job('b')])
  const gate = (before, after, allowUnknown = false) =>
    diffRuns(before, after, {
      prices: null,
      thresholds: { tokens: 10, cost: 10 },
      maxSuiteUsd: 1,
      allowUnknown,
      optionalBefore: true,
    })

  describe.for([
    ['a merge of filtered runs', merged([job('a', SELECTION), job('b', SELECTION)])],
    [
      'a merge of all shards of a filtered run',
      merged([job('a', shard(1, 2)), job('b', { ...shard(2, 2), filtered_by: ['shard', 'selection'] })]),
    ],
    ['a filtered run', { ...whole, run: { ...whole.run, ...SELECTION, merged_from: [] } }],
  ])('on %s', ([, after]) => {
    test.for([
      ['that was filtered alike', after],
      ['that is whole, and has no other test', whole],
      ['that is absent', null],
    ])('is not checked beside a BEFORE %s', ([, before]) => {
      expect(gate(before, after).unchecked).toEqual([expect.stringContaining('AFTER ran only part of it')])
    })

    test('passes with allowUnknown', () => {
      expect(gate(whole, after, true)).toMatchObject({ inconclusive: false, regressed: false })
    })
  })

  test('is not checked on a merge that lacks a shard, which allowUnknown does not excuse', () => {
    const after = merged([job('a', shard(1, 3)), job('b', shard(2, 3))])
    expect(after.warnings).toEqual([{ code: 'missing_shards', message: expect.stringContaining('with 3/3.') }])
    expect(merged([after, job('c', shard(3, 3))]).warnings).toEqual([])
    expect(gate(null, after).unchecked).toContainEqual(expect.stringContaining('AFTER ran only part of it'))
    expect(gate(whole, after, true).unchecked).toEqual([expect.stringContaining('lacks a shard')])
  })

  test.for([
    ['commits', { commit: 'old' }, { commit: 'new' }],
    ['agents', { agent: 'old' }, { agent: 'new' }],
  ])('is not checked on shards of two %s', ([, first, second]) => {
    const after = merged([job('a', { ...shard(1, 2), ...first }), job('b', { ...shard(2, 2), ...second })])
    expect(gate(whole, after, true).unchecked).toEqual([expect.stringContaining('lacks a shard')])
  })

  test('is checked on the merge of all shards', () => {
    const after = merged([job('b', shard(2, 2)), job('a', shard(1, 2))])
    expect(gate(null, after)).toMatchObject({ inconclusive: false, regressed: false })
  })
})

describe('the baseline of jobs that each ran some sides', () => {
  const DECLARED = ['terse', 'curt', 'verbose']
  const job = (sides) => {
    const settings = sides.length < DECLARED.length ? { declared_sides: DECLARED } : {}
    const executions = sides.map((side) => trial(side))
    return rawRun([abTest(executions, settings)], { id: sides.join() })
  }

  test.for([
    [[['terse'], ['curt'], ['verbose']], DECLARED],
    [[['verbose'], ['curt'], ['terse']], DECLARED],
    [[['curt', 'verbose'], ['terse']], DECLARED],
    [[['verbose'], DECLARED], DECLARED],
    [
      [['verbose'], ['curt']],
      ['curt', 'verbose'],
    ],
  ])("is the first of the test's own order in %j", ([jobs, sides]) => {
    expect(merged(jobs.map(job)).tests[0]).toMatchObject({ sides, comparison: { baseline: sides[0] } })
  })

  test('is still found when a merge is merged again', () => {
    const first = merged([job(['verbose']), job(['curt'])], 'first')
    expect(merged([first, job(['terse'])]).tests[0].sides).toEqual(DECLARED)
  })
})

describe('calls that name no model', () => {
  const rates = { source: 'p', rates: { small: { input: 1, output: 1 }, large: { input: 50, output: 50 } } }
  const job = (agent) => rawRun([rawTest(agent, [execution([call(1e6, 0, { model: null })])])], { id: agent, agent })

  test.for([
    [['small', 'large'], { estimated_cost_usd: 51, cost_status: 'complete' }],
    [['large', 'small'], { estimated_cost_usd: 51, cost_status: 'complete' }],
    [['small', null], { estimated_cost_usd: 1, cost_status: 'partial' }],
    [[null, 'small'], { estimated_cost_usd: 1, cost_status: 'partial' }],
  ])("keep the rates of their own run's agent in a merge of %j", ([agents, totals]) => {
    expect(buildEvidence(mergeRuns(agents.map(job), 'merged'), rates).totals).toMatchObject(totals)
  })
})

test('a merge asks for a missing price in the unit of the price file', () => {
  const prices = mergePricing([{ ...RATES, per_tokens: 1000 }])
  const { warnings } = buildEvidence(rawRun([rawTest('a', [execution([call(1, 1, { model: 'new' })])])]), prices)
  expect(warnings[0].message).toContain('dollars per 1,000 tokens')
})

test('runs that spell one model in two ways must agree on its rates', () => {
  const other = { source: 'p', rates: { M: { input: 2, output: 10 } } }
  expect(() => mergePricing([RATES, other])).toThrow('different rates for M')
})

test('comparisons whose sides share only their names are not merged', () => {
  const job = (id, changes) =>
    rawRun(
      [
        abTest(
          Object.keys(changes).map((side) => trial(side)),
          { changes },
        ),
      ],
      { id },
    )
  const first = job('first', { on: ['SEARCH=on'] })
  expect(() => merged([first, job('other', { on: ['MEMORY=on'] })])).toThrow('differ in what "on" is')
  expect(merged([first, job('other', { off: ['SEARCH=off'] })]).tests[0].experiment.changes).toEqual({
    on: ['SEARCH=on'],
    off: ['SEARCH=off'],
  })
})
