import { readdirSync } from 'node:fs'
import { expect, test } from 'vitest'
import { call, execution, rawTest, saved } from '../support/evidence.js'
import { project, succeeded } from '../support/project.js'

const withRuns = () =>
  project({
    '.quickstarted/evidence.json': '{}',
    '.quickstarted/runs/20270101.json': 'a'.repeat(1000),
    '.quickstarted/runs/20270101.transcripts.jsonl': 'a'.repeat(2_000_000),
    '.quickstarted/runs/20270102.json': 'a'.repeat(1000),
    '.quickstarted/runs/20270103.json': 'a'.repeat(1000),
  })

test('runs says how much is kept, and deletes nothing unasked', async () => {
  const app = withRuns()
  const { stdout } = succeeded(await app.cli('runs', '--keep', '2'))
  expect(stdout).toMatch(/kept: 3 runs, 2.0 MB\n +to delete the oldest 1 run, 2.0 MB: .*runs --prune --keep 2/)
  expect(readdirSync(app.path('.quickstarted/runs'))).toHaveLength(4)
})

test('--prune deletes the oldest runs with their transcripts, and leaves the latest evidence', async () => {
  const app = withRuns()
  const { pruned } = JSON.parse(succeeded(await app.cli('runs', '--prune', '--keep', '1', '--json')).stdout)
  expect(pruned.map(({ id }) => id)).toEqual(['20270101', '20270102'])
  expect([readdirSync(app.path('.quickstarted/runs')), app.read('.quickstarted/evidence.json')]).toEqual([
    ['20270103.json'],
    '{}',
  ])
})

test('a --keep that is no whole number deletes nothing', async () => {
  const app = withRuns()
  const { code, stderr } = await app.cli('runs', '--prune', '--keep', '1,000')
  expect([code, stderr, readdirSync(app.path('.quickstarted/runs')).length]).toEqual([
    2,
    expect.stringContaining('--keep must be'),
    4,
  ])
})

const run = (id, day, records, more = {}, rates?) =>
  saved(
    [rawTest('a', [execution(records)])],
    { id, started_at: `${day}T10:00:00.000Z`, branch: 'main', ...more },
    rates,
  )
const DEARER = { source: 'p', rates: { m: { input: 2, output: 10 }, n: { input: 4, output: 10 } } }
const RUNS = {
  '.quickstarted/runs/1.json': run('1', '2026-12-31', [call(1e6)]),
  '.quickstarted/runs/2.json': run(
    '2',
    '2027-01-01',
    [call(1e6), call(2e6, 0, { origin: 'replay' }), call(9e6, 0, { origin: 'mock' })],
    { mode: 'auto' },
    DEARER,
  ),
  'ci/repriced.json': run('1', '2026-12-31', [call(1e6)], {}, DEARER),
  'ci/job/shard.json': run('3', '2027-01-02', [call(1e6)], { branch: '=pr' }),
  'ci/job/merged.json': run(
    '5',
    '2027-01-02',
    [call(1e6), call(1e6, 0, { model: 'n' })],
    { branch: '=pr', merged_from: ['3', '4'] },
    DEARER,
  ),
  'ci/package.json': '{}',
}
const spendOf = async (files, ...flags) =>
  JSON.parse(succeeded(await project(files).cli('runs', '--json', ...flags)).stdout)

test.for([
  ['month', { '2026-12': [1, 1, 0], '2027-01': [2, 8, 4] }],
  ['day', { '2026-12-31': [1, 1, 0], '2027-01-01': [1, 2, 4], '2027-01-02': [1, 6, 0] }],
  ['branch', { '=pr': [1, 6, 0], main: [2, 3, 4] }],
  ['model', { m: [3, 5, 4], n: [1, 4, 0] }],
])('by %s, each run counts once and at its own rates, beside what replay saved', async ([by, expected]) => {
  const { rows, total } = await spendOf(RUNS, '--by', by, 'ci', 'ci/job/shard.json')
  const figures = ({ runs, billed, replayed }) => [runs, billed.estimated_cost_usd, replayed.estimated_cost_usd]
  expect(Object.fromEntries(rows.map((row) => [row.name, figures(row)]))).toEqual(expected)
  expect([figures(total), total.billed.cost_status]).toEqual([[3, 9, 4], 'complete'])
})

test('a merged run is left out where all its parts are there', async () => {
  const { total } = await spendOf({ ...RUNS, 'ci/4.json': run('4', '2027-01-02', [call(1e6)]) }, 'ci')
  expect([total.runs, total.billed.estimated_cost_usd]).toEqual([4, 5])
})

test.for([
  ['a damaged run', { '.quickstarted/runs/3.json': '{"schema_version":1,"ru' }],
  ['a damaged journal', { '.quickstarted/journal/3/run.json': '{' }],
  ['an unpriced call', { 'ci/6.json': run('6', '2027-01-02', [call(1, 0, { model: 'other' })]) }],
  [
    'merged runs that overlap',
    Object.fromEntries(
      ['6', '8'].map((id) => [`ci/${id}.json`, run(`m${id}`, '2027-01-02', [call(1)], { merged_from: ['4', id] })]),
    ),
  ],
])('%s makes the total partial', async ([, files]) => {
  expect((await spendOf({ ...RUNS, ...files }, 'ci')).total.billed.cost_status).toBe('partial')
})

test('a run that cannot be read may belong to any row, so no row is complete, and the CSV counts it', async () => {
  const damaged = { '.quickstarted/runs/3.json': '{"schema_version":1,"ru' }
  const { stdout } = succeeded(await project({ ...RUNS, ...damaged }).cli('runs', '--format', 'csv'))
  expect(stdout.split('\r\n').slice(1)).toEqual([
    '2026-12,1,1,1000000,0,,,1,partial,0,0,partial',
    '2027-01,1,1,1000000,0,,,2,partial,1,4,partial',
    '(left out),1,,,,,,,unavailable,,,unavailable',
    '',
  ])
  expect(succeeded(await project(damaged).cli('runs')).stdout).toMatch(/total .*partial/)
})

test('by model, unmetered programs have a row of their own', async () => {
  const program = call(null, null, { model: null, usage_gap: 'unmetered' })
  const files = { '.quickstarted/runs/1.json': run('1', '2027-01-01', [call(1e6), program]) }
  const { stdout } = succeeded(await project(files).cli('runs', '--by', 'model'))
  expect(stdout).toMatch(/\(unmetered\) +1 +\? +\? +no estimate\n +m +1 +1 .*\n +total +1 +1\+\? .*partial/)
})

test('the totals print as text and as CSV, in which a name is no formula', async () => {
  const app = project(RUNS)
  expect(succeeded(await app.cli('runs')).stdout).toMatch(/2027-01 +1 +1 +1,000,000 +\$2\.0+ +\$4\.0+\n +total +2 +2 /)
  const { stdout } = succeeded(await app.cli('runs', '--format', 'csv', '--by', 'branch', 'ci'))
  expect(stdout.split('\r\n')[1]).toBe("'=pr,1,2,2000000,0,,,6,complete,0,0,complete")
})

test('a file that is named must be evidence', async () => {
  const { code, stderr } = await project(RUNS).cli('runs', 'ci/package.json')
  expect([code, stderr]).toEqual([2, expect.stringContaining('ci/package.json')])
})

const OWN = { source: 'p', rates: { m: { input: 2, output: 10 } } }
const NEW_M = 'm = { input = 5, output = 5, tiers = { flex = 0.5 } }'
const NEW_N = 'n = { input = 7, output = 7 }'
const N = call(1e6, 0, { model: 'n' })

test.for([
  ['had no rates takes the new ones', null, [], NEW_M, 5, 'complete'],
  ['was priced in full keeps its own', OWN, [], NEW_M, 2, 'complete'],
  ['lacked an entry gains only that', OWN, [N], `${NEW_M}\n${NEW_N}`, 9, 'complete'],
  ['has an entry that the file has lost keeps it', OWN, [N], NEW_N, 9, 'complete'],
  ['lacked a rate gains only that', OWN, [call(1e6, 0, { service_tier: 'flex' })], NEW_M, 3, 'complete'],
  [
    'would lose a known cost to an entry that comes first is left alone',
    OWN,
    [N],
    `"openai:m" = { input = 5, output = 5 }\n${NEW_N}`,
    2,
    'partial',
  ],
])('after reprice --overwrite, a kept run that %s', async ([, rates, more, models, usd, status]) => {
  const evidence = run('1', '2027-01-01', [call(1e6, 0, { vendor: 'openai' }), ...more], {}, rates)
  const app = project({
    '.quickstarted/runs/1.json': evidence,
    '.quickstarted/evidence.json': evidence,
    'pricing.toml': `[models]\n${models}`,
  })
  const { stdout, stderr } = succeeded(
    await app.cli('reprice', './.quickstarted/evidence.json', '--overwrite', '--json'),
  )
  const billed = async () => JSON.parse((await app.cli('runs', '--json')).stdout).total.billed
  expect(await billed()).toMatchObject({ estimated_cost_usd: usd, cost_status: status })

  const correction = /correct them with: \S+ (.*)/.exec(stderr)?.[1]
  if (correction) succeeded(await app.cli(...correction.split(' ')))
  expect((await billed()).estimated_cost_usd).toBe(JSON.parse(stdout).totals.estimated_cost_usd)
})
