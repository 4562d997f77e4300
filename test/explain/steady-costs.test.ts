import { describe, expect, test } from 'vitest'
import { cachingVendor } from '../support/caching-vendor.js'
import { named, projectOf, recordsIn, shared, succeeded, suite } from '../support/project.js'

async function run(env, ...flags) {
  const app = projectOf('steady/shapes.js', { ...(await cachingVendor()).env, ...env })
  const { stdout } = succeeded(await app.cli('run', ...flags))
  return { app, stdout, evidence: app.evidence() }
}

const together = shared(() => run({}, '--mode', 'record'))
const alone = Object.fromEntries(
  ['terse', 'thorough'].map((side) => [side, shared(() => run({ ALONE: '1' }, '--side', side))]),
)

/** What the vendor billed a side that had it to itself, after its first execution. */
async function billedAlone(shape, side) {
  const later = named((await alone[side]()).evidence, shape).executions.slice(1)
  return later.flatMap(recordsIn).reduce((sum, record) => sum + record.estimated_cost_usd, 0) / later.length
}

describe.for([
  'a marked document',
  'a marked document after marked rules',
  'a marked document after unmarked rules',
  'markers on one side only',
  'rules of its own for each side',
  'one text and an automatic cache',
  'two questions in turn',
  'a shared document and two repetitions',
  'a prompt just long enough to be cached',
  'a marker on the rules against one at the end',
  'a marker that moves against none',
  'the same prompt and two repetitions',
])('with %s', (shape) => {
  test.for(['terse', 'thorough'])('%s costs within 0.2% of what it is billed alone', async (side) => {
    const { estimates } = named((await together()).evidence, shape).comparison
    const ratio = estimates[side].cost / (await billedAlone(shape, side))
    expect(Math.abs(ratio - 1)).toBeLessThan(0.002)
  })
})

test('the verdicts go by those costs, and the bill is kept beside them', async () => {
  const { evidence, stdout } = await together()
  const { sides, against_baseline } = named(evidence, 'a marked document').comparison
  expect(sides.thorough.mean_cost_usd).toBeCloseTo(sides.thorough.totals.estimated_cost_usd / 7, 8)
  expect(sides.thorough.mean_cost_usd).toBeLessThan(sides.terse.mean_cost_usd)
  expect(against_baseline.thorough.cheaper).toBe('terse')
  expect(stdout).toContain('costs are as if each side ran alone with a warm prompt cache; "thorough" was billed $')
})

const costsIn = ({ tests }) =>
  tests.flatMap(({ comparison }) => Object.values(comparison.sides).map(({ steady_cost_usd }) => steady_cost_usd))

test('replay gives the same costs', async () => {
  const { app, evidence } = await together()
  expect(costsIn(succeeded(await app.run([], { QUICKSTARTED_MODE: 'replay' })).evidence)).toEqual(costsIn(evidence))
})

test('so does reprice', async () => {
  const { app, evidence } = await together()
  app.write({ 'saved.json': JSON.stringify(evidence) })
  succeeded(await app.cli('reprice', 'saved.json', '--output', 'again.json'))
  expect(costsIn(app.evidence('again.json'))).toEqual(costsIn(evidence))
})

const cacheWarnings = ({ warnings }) => warnings.filter(({ code }) => code === 'uneven_cache')

test('where prompts were not seen, sides that read one cache unevenly get a warning, even beside steady costs', async () => {
  const app = projectOf('steady/shapes.js', (await cachingVendor()).env, { 'b.test.js': suite('steady/unseen.js') })
  const { evidence } = succeeded(await app.run(['-t', 'a marked document$|even|two caches']))
  expect(named(evidence, 'a marked document').comparison.sides.thorough.steady_cost_usd).toBeGreaterThan(0)
  expect(cacheWarnings(evidence).map(({ message }) => message)).toEqual([
    expect.stringContaining('In "uneven", "warm" read 90% of its prompts from the cache, and "cold" 0%.'),
  ])
})

test('prompts that were seen need no such warning', async () => {
  expect(cacheWarnings((await together()).evidence)).toEqual([])
})
