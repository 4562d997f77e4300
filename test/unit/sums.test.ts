import fc from 'fast-check'
import { expect, test } from 'vitest'
import { buildEvidence } from '../../src/evidence/build.js'
import { mergeRuns } from '../../src/evidence/merge.js'
import { execution, rawRun, rawTest } from '../support/evidence.js'
import { allRecords, recordsIn, summed } from '../support/project.js'

const PRICES = {
  source: 'p',
  rates: { a: { input: 0.1, output: 0.7, cache_read: 0.033 }, b: { input: 3, output: 15 } },
}
const count = fc.option(fc.nat(1e7))
const record = fc.record({
  model: fc.constantFrom('a', 'b', 'unlisted', '__proto__'),
  requested_model: fc.constant(null),
  origin: fc.constantFrom('live', 'live', 'replay', 'mock'),
  tokens: fc.record({ input: count, output: count, cache_write: count, cache_read: count }),
  premium_requests: fc.constantFrom(undefined, 0.33, 1),
})
const { session } = fc.letrec((tie) => ({
  session: fc.record({
    name: fc.constant('s'),
    records: fc.array(record, { maxLength: 3 }),
    children: fc.oneof({ maxDepth: 3 }, fc.constant([]), fc.array(tie('session'), { maxLength: 3 })),
  }),
}))
const suite = fc.array(fc.array(session, { maxLength: 3 }), { maxLength: 6 }).map((tests) =>
  tests.map((sessions, at) =>
    rawTest(
      `t${at}`,
      sessions.map((each) => execution([], each)),
    ),
  ),
)

function expectSum(totals, records) {
  const live = records.filter(({ origin }) => origin === 'live')
  const nano = live.reduce(
    (sum, { estimated_cost_usd }) => sum + BigInt((estimated_cost_usd ?? 0).toFixed(9).replace('.', '')),
    0n,
  )
  expect([totals.calls, summed([totals]), totals.estimated_cost_usd ?? 0]).toEqual([
    live.length,
    summed(live),
    Number(nano) / 1e9,
  ])
  expect(totals.not_billed?.calls).toBe(records.length - live.length || undefined)
  expect(totals.tokens.cache_read === null).toBe(live.every(({ tokens }) => tokens.cache_read === null))
  const priced = live.filter(({ cost_status }) => ['complete', 'partial'].includes(cost_status))
  const whole = live.every(({ cost_status }) => cost_status === 'complete')
  expect(totals.cost_status).toBe(priced.length === 0 ? 'unavailable' : whole ? 'complete' : 'partial')
}

test('every total is the sum of the records under it', () => {
  const check = (each) => {
    expectSum(each.totals, recordsIn(each))
    each.children.forEach(check)
  }
  const property = fc.property(suite, (tests) => {
    const evidence = buildEvidence(rawRun(tests), PRICES)
    const records = allRecords(evidence)
    expectSum(evidence.totals, records)
    for (const [model, totals] of Object.entries(evidence.models))
      expectSum(
        totals,
        records.filter((each) => each.model === model),
      )
    for (const { executions } of evidence.tests) executions.forEach(check)
    expect(buildEvidence(evidence, PRICES)).toEqual(evidence)
  })
  fc.assert(property, { seed: 2, numRuns: 150 })
})

test('totals are the same in any order and any split into shards', () => {
  const property = fc.property(suite, fc.infiniteStream(fc.nat(3)), (tests, picks) => {
    const shards = [[], [], [], []]
    for (const each of tests) shards[picks.next().value].unshift({ ...each, executions: each.executions.toReversed() })
    const parts = shards.map((own, at) => buildEvidence(rawRun(own, { id: `shard ${at}` }), PRICES))
    const merged = buildEvidence(mergeRuns([...parts, parts[picks.next().value]], 'all'), PRICES)
    const { totals, models, models_without_pricing } = buildEvidence(rawRun(tests), PRICES)
    expect([merged.totals, merged.models, merged.models_without_pricing]).toEqual([
      totals,
      models,
      models_without_pricing,
    ])
    expect(buildEvidence(mergeRuns([parts[0], merged], 'again'), PRICES).totals).toEqual(totals)
  })
  fc.assert(property, { seed: 3, numRuns: 150 })
})
